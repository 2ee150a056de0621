"""Draws Frames with Panda3D."""
