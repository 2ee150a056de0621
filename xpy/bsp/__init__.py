"""Solids as partitioning trees: set operations, sections, collision, rays and sweeps."""

from typing import TYPE_CHECKING

from xpy import lazy

if TYPE_CHECKING:
    from xpy.bsp.hit import Hit as Hit
    from xpy.bsp.looks import Faces as Faces
    from xpy.bsp.section import Section as Section
    from xpy.bsp.shells import NotSolid as NotSolid
    from xpy.bsp.shells import flaw as flaw
    from xpy.bsp.solid import Solid as Solid

# Any object may come to be cut, and most scenes cut none.
_HOMES = {
    ".hit": "Hit",
    ".looks": "Faces",
    ".section": "Section",
    ".shells": "NotSolid flaw",
    ".solid": "Solid",
}
lazy.export(__name__, _HOMES)
