"""Whether a document is valid IR, and the JSON schema that says the same."""
