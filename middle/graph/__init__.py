"""The graph model: script IR v1, what it means, and whether a document is valid."""
