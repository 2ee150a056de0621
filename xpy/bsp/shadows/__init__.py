"""Naylor's shadow volumes, as partitioning trees with a bit for each light. See docs/shadows.md."""

from xpy.bsp.shadows.casting import ShadowError
from xpy.bsp.shadows.shadows import Fragments, Shadows

__all__ = ["Fragments", "ShadowError", "Shadows"]
