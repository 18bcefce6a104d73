"""The stored messages: how they get in, how they are read, and how they are erased."""
