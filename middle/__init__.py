"""The script and graph models, and everything that turns one into the other."""
