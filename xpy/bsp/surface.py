"""Reads out a solid's faces, as they are between two changes."""

from functools import cached_property

import numpy as np

from xpy.bsp.graphs import dots, firsts, welded
from xpy.bsp.kernels.layout import ROUNDING, SHEET
from xpy.bsp.looks import corners_of
from xpy.bsp.memory import Block, Work, kernels, local
from xpy.geometry.arrays import Array


class Surface:
    def __init__(self, solid: Block) -> None:
        self._solid = solid
        self.is_current, self._is_stitched = True, False

    @property
    def solid(self) -> Block:
        """With its stitching up to date."""
        if not self.is_current:
            raise RuntimeError("the solid has changed since this section was taken")
        if not self._is_stitched:
            work = local.work
            work.run(None, kernels.stitch, self._solid.address, work.address)
            self._is_stitched = True
        return self._solid

    def tiles_of(self, faces: Array) -> Array:
        tiles: Array = self.solid["buckets"]["tile"][self.solid["faces"]["bucket"][faces]]
        return tiles

    def list_tiles(self, work: Work, tiles: Array | None) -> None:
        """Leaves the triangles of some tiles, or of all, in the workspace."""
        solid = self.solid
        wanted = np.arange(len(solid["tiles"])) if tiles is None else tiles

        def add() -> None:
            work.resize("triangles", 0)
            work.resize("hidden", 0)
            work["found"] = wanted
            kernels.list_tiles(solid.address, solid.address, work.address, -1)

        work.run(None, add)

    def rows_of(self, faces: Array) -> Array:
        """Where some faces' triangles are among those of the whole mesh."""
        starts, counts = (column[faces] for column in self._rows)
        rows: Array = np.repeat(starts + counts - counts.cumsum(), counts) + np.arange(counts.sum())
        rows.sort()
        return rows

    @cached_property
    def _rows(self) -> tuple[Array, Array]:
        faces, count = self.mesh()[2], len(self.solid["faces"])
        starts = np.full(count, len(faces))
        np.minimum.at(starts, faces, np.arange(len(faces)))
        return starts, np.bincount(faces, minlength=count)

    def mesh(self) -> tuple[Array, Array, Array]:
        """Vertices, triangles, and the face of each."""
        work = local.work
        self.list_tiles(work, None)
        corners, faces = corners_of(work["triangles"]), work["triangles"]["face"].copy()
        work.rest()
        if not len(faces):
            return np.zeros((0, 3)), np.zeros((0, 3), np.int64), faces
        points = corners.reshape(-1, 3) + 0.0
        distinct, triangles = np.unique(firsts(points), return_inverse=True)
        points = points[distinct]
        # Faces that meet at a corner each worked it out for themselves.
        triangles = welded(points, 32 * ROUNDING * abs(points).max())[triangles].reshape(-1, 3)
        kept = (triangles != triangles[:, [1, 2, 0]]).all(1)
        used, triangles = np.unique(triangles[kept], return_inverse=True)
        return points[used], triangles.reshape(-1, 3), faces[kept]

    @cached_property
    def volume(self) -> float:
        work = local.work
        box = self._solid["buckets"]["box"][0]
        work.run(None, kernels.list_near, self._solid.address, work.address, *box.tolist())
        corners = corners_of(work["triangles"])[work["triangles"]["flags"] & SHEET == 0]
        work.rest()
        a, b, c = corners.transpose(1, 0, 2)
        return float(dots(a - (box[:3] + box[3:]) / 2, np.cross(b - a, c - a)).sum() / 6)
