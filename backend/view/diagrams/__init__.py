"""Builds diagrams, and simplifies them. Nothing here knows what draws them."""
