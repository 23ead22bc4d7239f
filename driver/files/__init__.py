"""Finds, reads and writes the user's files."""
