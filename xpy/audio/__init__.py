"""Plays the sounds of Frames."""
