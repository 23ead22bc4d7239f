"""`--lang` and `--keyed`, for the commands that take them."""
