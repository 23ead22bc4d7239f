"""The graph player, the bytecode interpreter and their comparison."""
