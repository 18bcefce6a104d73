"""The chains that are in memory, each of which follows the store."""
