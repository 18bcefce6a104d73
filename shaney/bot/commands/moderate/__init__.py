"""What a moderator does: pausing, ignoring, blocking and erasing."""
