"""What is written for a story that is to run in a game."""
