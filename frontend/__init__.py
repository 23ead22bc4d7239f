"""Readers: PEX, .pas, .story, IR JSON, archives and plugins."""
