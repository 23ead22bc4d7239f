"""The game's own functions, and those that bindings describe."""
