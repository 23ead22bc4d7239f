"""Writes plugins."""
