"""Where each kind of file declares and uses its names."""
