"""Rich graphs: the IR with blocks, calls, declarations and expressions. `link` makes a story of them playable."""
