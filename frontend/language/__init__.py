"""Reads translations."""
