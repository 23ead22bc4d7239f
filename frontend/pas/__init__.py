"""Reads and formats Papyrus assembly."""
