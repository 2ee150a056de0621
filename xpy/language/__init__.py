"""Scenefile text to a syntax tree, and the diagnostics on the way."""
