"""Bytecode to the graphs that a story author would have written."""
