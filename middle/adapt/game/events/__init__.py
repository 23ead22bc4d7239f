"""What the game sends to scripts, and what its own helper scripts do with that."""
