"""Nodes, their declarations, the checker and the running world."""
