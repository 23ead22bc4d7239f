"""One run of `compile`, for each kind of output."""
