"""Lowers a story to a mod that needs only the game: scripts, and the messages that they show."""
