"""Finding the sentences that could be said to a prompt."""
