"""What porting knows beyond one function: its script, and the whole mod."""
