"""A lifted script's graphs back to its bytecode."""
