"""Graphs to bytecode."""
