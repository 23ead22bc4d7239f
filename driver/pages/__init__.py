"""Gathers what `view` draws, and what it puts into a page."""
