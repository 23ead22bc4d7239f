"""pexgraph."""
