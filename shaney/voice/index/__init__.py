"""What a voice learns from its messages, laid out for quick searching."""
