"""Runs Papyrus on what the plugin fixes, and leaves the rest as statements of the story."""
