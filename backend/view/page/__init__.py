"""The page that explores and plays graphs, with its styles and scripts."""
