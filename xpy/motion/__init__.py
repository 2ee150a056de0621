"""Skeletons and their motion."""
