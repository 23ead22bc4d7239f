"""Turns a linked story into `core:*` alone, for an engine that has no calls and no arithmetic."""
