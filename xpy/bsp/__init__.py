"""Solids as partitioning trees: set operations, sections, collision, rays and sweeps."""

from xpy.bsp.hit import Hit
from xpy.bsp.looks import Faces
from xpy.bsp.section import Section
from xpy.bsp.shells import NotSolid, flaw
from xpy.bsp.solid import Solid

__all__ = ["Faces", "Hit", "NotSolid", "Section", "Solid", "flaw"]
