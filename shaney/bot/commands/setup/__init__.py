"""What an admin sets up: channels, settings, and the history to learn from."""
