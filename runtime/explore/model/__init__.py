"""A story in the form that the searches work on."""
