"""Reads out a solid's faces, as they are between two changes."""

from functools import cached_property

import numpy as np

from xpy.bsp.graphs import dots, firsts
from xpy.bsp.kernels.layout import SHEET
from xpy.bsp.looks import corners_of
from xpy.bsp.memory import Block, kernels, local
from xpy.geometry.arrays import Array


class Surface:
    def __init__(self, solid: Block) -> None:
        self._solid = solid
        self.is_current = True

    @property
    def solid(self) -> Block:
        if not self.is_current:
            raise RuntimeError("the solid has changed since this section was taken")
        return self._solid

    def tiles_of(self, faces: Array) -> Array:
        tiles: Array = self.solid["buckets"]["tile"][self.solid["faces"]["bucket"][faces]]
        return tiles

    def triangles_of(self, tiles: Array | None) -> Array:
        """The triangle records of some tiles, or of all."""
        work, solid = local.work, self.solid
        work["found"] = np.arange(len(solid["tiles"])) if tiles is None else tiles
        work.run(None, kernels.list_tiles, solid.address, work.address)
        triangles = work.copied("triangles")
        work.rest()
        return triangles

    def rows_of(self, faces: Array) -> Array:
        """Where some faces' triangles are among those of the whole mesh."""
        firsts, counts = (column[faces] for column in self._rows)
        ends = counts.cumsum()
        rows: Array = np.repeat(firsts + counts - ends, counts) + np.arange(counts.sum())
        rows.sort()
        return rows

    @cached_property
    def _rows(self) -> tuple[Array, Array]:
        faces, count = self.triangles_of(None)["face"], len(self.solid["faces"])
        first = np.full(count, len(faces))
        np.minimum.at(first, faces, np.arange(len(faces)))
        return first, np.bincount(faces, minlength=count)

    def mesh(self) -> tuple[Array, Array]:
        corners = corners_of(self.triangles_of(None)).reshape(-1, 3) + 0.0
        if not len(corners):
            return corners, np.zeros((0, 3), np.int64)
        used, triangles = np.unique(firsts(corners), return_inverse=True)
        return corners[used], triangles.reshape(-1, 3)

    @cached_property
    def volume(self) -> float:
        triangles = self.triangles_of(None)
        corners = corners_of(triangles)[triangles["flags"] & SHEET == 0]
        if not len(corners):
            return 0.0
        a, b, c = corners.transpose(1, 0, 2)
        middle = (a.min(0) + a.max(0)) / 2
        return float(dots(a - middle, np.cross(b - a, c - a)).sum() / 6)
