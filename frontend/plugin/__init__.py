"""Reads plugins: .esp, .esm and .esl."""
