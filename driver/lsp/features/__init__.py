"""What the server answers, with a file for each kind of request."""
