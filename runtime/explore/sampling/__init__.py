"""Searches that play one state at a time."""
