"""What porting, adapting and decompiling know of the games' own scripts."""
