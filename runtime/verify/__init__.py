"""Holds ported graphs to the scripts that they came from."""
