"""Diagrams, and the page that explores and plays a pack."""
