"""Jointed figures, and the nodes for looking at them."""
