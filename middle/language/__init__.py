"""What a story says, apart from what it does: its messages, and their translations."""
