"""The lark grammars of the two text forms."""
