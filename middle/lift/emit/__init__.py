"""Writes a function that has been through the passes as graphs."""
