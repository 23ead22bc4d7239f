"""The graph player, the bytecode interpreter, their comparison, and the explorer of stories."""
