"""Writes an adapted story, and its report."""
