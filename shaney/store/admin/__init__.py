"""What an operator does to a whole store: back it up, restore it, or change its key."""
