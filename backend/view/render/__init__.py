"""Turns a diagram into DOT, Mermaid, a picture, or the positions that the page draws by."""
