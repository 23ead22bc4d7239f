"""The exhaustive search, over sets of states."""
