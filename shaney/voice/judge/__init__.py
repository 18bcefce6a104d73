"""Guessing how a reader would like each sentence that could be said."""
