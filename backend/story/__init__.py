"""Prints graphs as .story files."""
