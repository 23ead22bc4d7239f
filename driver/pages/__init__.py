"""Gathers what `view` puts into a page."""
