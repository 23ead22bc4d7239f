"""The language server: `pexgraph lsp`."""
