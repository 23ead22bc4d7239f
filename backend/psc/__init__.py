"""Papyrus source."""
