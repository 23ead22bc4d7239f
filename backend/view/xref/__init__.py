"""Cross-references: which function a call runs, and which lines a reason or a text stands on."""
