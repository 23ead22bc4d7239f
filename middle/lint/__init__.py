"""Warnings about graphs that are valid."""
