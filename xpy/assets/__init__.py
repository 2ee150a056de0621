"""Finds files, and reads models, images, fonts and sounds into arrays."""
