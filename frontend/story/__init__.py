"""Reads and formats .story files."""
