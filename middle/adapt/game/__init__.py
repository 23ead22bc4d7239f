"""The game's own rules, as statements of the story."""
