"""What a solid would lose to another, for one frame."""

from functools import cached_property
from typing import Protocol

import numpy as np

from xpy.bsp.looks import Faces, Looks, corners_of
from xpy.geometry.arrays import Array


class Source(Protocol):
    """The solid that was cut, while it is as it was then."""

    def tiles_of(self, faces: Array) -> Array: ...
    def rows_of(self, faces: Array) -> Array: ...
    def triangles_of(self, tiles: Array) -> Array: ...


class Section:
    """The faces of `a` that `b` touches, divided by it, and the caps that close the cut.

    `hidden`, `tiles` and `rest` look into `a`, so they must first be read before it next changes.
    """

    def __init__(
        self,
        source: Source,
        looks: Looks,
        faces: Array,
        triangles: Array,
        outside: int,
        inside: int,
    ) -> None:
        self._source, self._looks, self._faces, self._triangles = source, looks, faces, triangles
        self._outside, self._inside = outside, inside
        corners = corners_of(triangles)
        self.outside: Array = corners[:outside]
        """(n, 3, 3): the parts of the hidden faces that are outside b."""
        self.inside: Array = corners[outside:inside]
        """(n, 3, 3): their parts inside b."""
        self.caps: Array = corners[inside:]
        """(n, 3, 3): the surface of b within a, facing into b."""

    @cached_property
    def hidden(self) -> Array:
        """The faces that b cuts or swallows, as rows of the triangles of `a.to_mesh()`."""
        return self._source.rows_of(self._faces)

    @cached_property
    def tiles(self) -> list[int]:
        """The tiles that hold hidden faces."""
        return sorted(set(self._source.tiles_of(self._faces).tolist()))

    @cached_property
    def rest(self) -> Faces:
        """All that is left of those tiles: their untouched faces, and the outside parts."""
        whole = self._source.triangles_of(np.array(self.tiles, np.int64))
        untouched = whole[~np.isin(whole["face"], self._faces)]
        return self._looks.dress(np.concatenate([untouched, self._triangles[: self._outside]]))

    @cached_property
    def inside_faces(self) -> Faces:
        """The inside parts. Their entities are b's."""
        return self._looks.dress(self._triangles[self._outside : self._inside])

    @cached_property
    def cap_faces(self) -> Faces:
        """The caps, in the material that they cut through. Their entities are b's."""
        return self._looks.dress(self._triangles[self._inside :])
