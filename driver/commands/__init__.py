"""The commands of the public API."""
