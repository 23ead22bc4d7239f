"""The story while it is being made: flags, conditions, statements and routines."""
