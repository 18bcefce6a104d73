"""What any member can play with, and the consent that imitation needs."""
