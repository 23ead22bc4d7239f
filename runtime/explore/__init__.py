"""Searches a story's states for its endings, softlocks, faults, and what can never be shown. `search.py` leads."""
