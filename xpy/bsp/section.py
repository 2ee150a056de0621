"""What a solid would lose to another, for one frame."""

from functools import cached_property

import numpy as np

from xpy.bsp.kernels.layout import FLIP, INSIDE, KEEP
from xpy.bsp.looks import Faces, Looks, corners_of
from xpy.bsp.memory import Block, Work, kernels, local
from xpy.bsp.surface import Surface
from xpy.geometry.arrays import Array


class Section:
    """The faces of `a` that `b` touches, divided by it, and the caps that close the cut.

    `hidden`, `tiles` and `rest` look into `a`, so they must first be read before it next changes.
    """

    def __init__(self, surface: Surface, looks: Looks, work: Work) -> None:
        self._surface, self._looks, self._faces = surface, looks, work["hidden"].copy()
        self._pieces, self._points = work.copied("pieces"), work["points"].copy()
        outside, inside = work.run(None, kernels.list_pieces, work.address)
        corners = corners_of(work["triangles"])
        self.outside: Array = corners[:outside]
        """(n, 3, 3): the parts of the hidden faces that are outside b."""
        self.inside: Array = corners[outside:inside]
        """(n, 3, 3): their parts inside b."""
        self.caps: Array = corners[inside:]
        """(n, 3, 3): the surface of b within a, facing into b."""

    @cached_property
    def hidden(self) -> Array:
        """The faces that b cuts or swallows, as rows of the triangles of `a.to_mesh()`."""
        return self._surface.rows_of(self._faces)

    @cached_property
    def tiles(self) -> list[int]:
        """The tiles that hold hidden faces."""
        return sorted(set(self._surface.tiles_of(self._faces).tolist()))

    @cached_property
    def rest(self) -> Faces:
        """All that is left of those tiles: their untouched faces, and the outside parts."""
        return self._drawn(KEEP, self.tiles)

    @cached_property
    def inside_faces(self) -> Faces:
        """The inside parts. Their entities are b's."""
        return self._drawn(INSIDE, [])

    @cached_property
    def cap_faces(self) -> Faces:
        """The caps, in the material that they cut through. Their entities are b's."""
        return self._drawn(FLIP, [])

    def _drawn(self, kind: int, tiles: list[int]) -> Faces:
        work, pieces = local.work, self._shelved
        is_current = self._surface.is_current or kind == KEEP
        solid = self._surface.solid if is_current else pieces

        def add() -> None:
            work.resize("triangles", 0)
            kernels.list_tiles(pieces.address, solid.address, work.address, kind)
            if tiles:
                work["found"], work["hidden"] = np.array(tiles), np.sort(self._faces)
                kernels.list_tiles(solid.address, pieces.address, work.address, -1)

        work.run(None, add)
        return self._looks.dress(work)

    @cached_property
    def _shelved(self) -> Block:
        """The pieces as the faces of a solid with no tree, so that they can be stitched."""
        pieces, work = Block("solid"), local.work
        count = 2 * int(self._pieces["count"].sum()) + 1
        pieces.lend("faces", self._pieces)
        pieces.lend("points", self._points)
        pieces.reserve("buckets", count)
        pieces.reserve("tiles", count)
        kernels.shelve(pieces.address)
        work["found"] = np.zeros(1, np.int64)
        work.run(pieces, kernels.arrange, pieces.address, work.address)
        return pieces
