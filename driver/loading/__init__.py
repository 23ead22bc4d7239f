"""Brings inputs into memory, and finds in them what a user names."""
