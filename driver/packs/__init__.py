"""Reads packs, and keeps them in order when they are compiled into."""
