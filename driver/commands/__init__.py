"""The commands of the public API, and what they share."""
