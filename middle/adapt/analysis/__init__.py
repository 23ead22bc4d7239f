"""What can be told of flags and routines. These change nothing."""
