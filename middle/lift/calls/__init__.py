"""What each call becomes while constants are propagated."""
