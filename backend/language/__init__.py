"""Writes a story's texts for translators, voice actors and the engine."""
