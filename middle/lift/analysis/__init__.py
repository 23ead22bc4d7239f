"""Questions about a function. An analysis returns its answer, and changes nothing."""
