"""Jointed figures."""

__all__: list[str] = []
