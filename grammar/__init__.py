"""The lark grammars, the words that readers and printers share, and the JSON schema of the IR."""
