"""Rotations, volumes, meshes and shapes."""
