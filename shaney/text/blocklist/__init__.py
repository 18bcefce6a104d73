"""Finding the words that a server has blocked, however they are disguised."""
