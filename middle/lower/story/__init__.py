"""Lowers a written story, which never was PEX, to quest scripts."""
