"""The inliner: what is worth copying, the simplified callees, and the copying itself."""
