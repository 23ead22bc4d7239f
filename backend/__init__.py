"""Writers: PEX, .pas, .story, IR JSON and diagrams."""
