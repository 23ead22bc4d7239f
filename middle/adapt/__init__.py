"""Adapts a whole mod, its records and its scripts, into one story."""
