"""Rewrites routines into what a writer would have written."""
