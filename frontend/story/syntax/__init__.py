"""From the text of a .story to its syntax tree."""
