"""The walls and floors near a body, and its stride among them."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xpy.geometry.arrays import Array, Vector
from xpy.geometry.matrices import inverse, transform_boxes
from xpy.geometry.walking import stride as plain
from xpy.world.boxes import FAR
from xpy.world.drawings import Drawing
from xpy.world.record import Record
from xpy.world.surfaces import Surfaces, triangles_of

if TYPE_CHECKING:
    from xpy.world.world import World

# Past this many triangles in one model, compiled code is worth its wait.
_PLAIN_TRIANGLES = 300
# In body radii: how far one gathering of faces serves, and the most that one stride covers.
_MARGIN, _STRETCH, _FARTHEST = 3, 16, 4000


class Footing(NamedTuple):
    feet: Vector
    ground: float
    """The height of what is under them, however far; -inf for nothing."""
    support: Record | None


class Obstacles(Surfaces):
    def __init__(self, world: "World") -> None:
        super().__init__(world)
        self.compiled: Callable[..., Any] | None = None

    def prepare(self) -> None:
        """Compiles as the scene starts, if it is going to, so that no later frame waits."""
        self.update()
        # Where something else has paid for numba, its walls may come to be cut into many faces.
        is_worth = self.most_triangles > _PLAIN_TRIANGLES or "numba" in sys.modules
        if is_worth and self.drawings and not self.compiled:
            from xpy.geometry.walking.compiled import stride

            self.compiled = stride
            stride(np.zeros((0, 10)), (0.0,) * 3, (0.0,) * 3, (1.0,) * 3, 0.0, 0.0)


class Neighbourhood:
    """Keeps the faces around one body for as long as they serve."""

    def __init__(self, obstacles: Obstacles, kind_of: Callable[[Record], int]) -> None:
        self._obstacles, self._kind_of = obstacles, kind_of
        self._region: tuple[float, ...] = ()
        self._key: object = None
        self._revision = -1
        self._faces: Any = []
        self._owners: list[Record] = []

    def stride(
        self, feet: Vector, way: Vector, build: Vector, relief: float = 0, stick: float = 0
    ) -> Footing:
        """As `xpy.geometry.walking.stride`, for any distance."""
        length, radius = math.hypot(way[0], way[1]), build[0]
        share = min(_FARTHEST * radius / max(length, 1e-300), 1)
        stretches = int(length * share / (_STRETCH * radius)) + 1
        dx, dy = way[0] * share / stretches, way[1] * share / stretches
        for left in reversed(range(stretches)):
            part, before = (dx, dy, 0.0 if left else float(way[2])), feet
            self._gather(feet, math.hypot(dx, dy), max(part[2], 0), build)
            step = self._obstacles.compiled or plain.stride
            feet, ground, face = step(self._faces, feet, part, build, float(relief), float(stick))
            if left and feet == before:
                return self.stride(feet, (0, 0, way[2]), build, relief, stick)
        return Footing(feet, ground, self._owners[face] if face >= 0 else None)

    def _gather(self, feet: Vector, length: float, rise: float, build: Vector) -> None:
        (x, y, z), (radius, step, height) = feet, build
        # Each pace of half a radius may climb a step.
        reach, top = length + 2.5 * radius, z + height + rise + step * (2 + 2 * length / radius)
        revision, region = self._obstacles.update(), self._region
        is_within = region and max(abs(x - region[0]), abs(y - region[1])) + reach <= region[2]
        if not (is_within and top <= region[3]):
            region = x, y, reach + _MARGIN * radius, top + _MARGIN * radius
        elif revision == self._revision:
            return
        x, y, reach, top = region
        box = np.array([[x - reach, y - reach, -FAR], [x + reach, y + reach, top]])
        near = [
            (d, kind) for d in self._obstacles.around(*box) if (kind := self._kind_of(d.record))
        ]
        stamps = self._obstacles._transforms.stamp
        key = region, bool(self._obstacles.compiled), [(*n, stamps[n[0].record.row]) for n in near]
        if key != self._key:
            self._collect(near, box)
        self._region, self._revision, self._key = region, revision, key

    def _collect(self, near: Sequence[tuple[Drawing, int]], box: Array) -> None:
        groups, self._owners = [np.zeros((0, 10))], []
        for drawing, kind in near:
            corners = self._corners(drawing, box)
            groups.append(np.column_stack([corners.reshape(-1, 9), np.full(len(corners), kind)]))
            self._owners += [drawing.record] * len(corners)
        faces = np.concatenate(groups)
        self._faces = faces if self._obstacles.compiled else faces.tolist()

    def _corners(self, drawing: Drawing, box: Array) -> Array:
        matrix, triangles = (
            self._obstacles.placement(drawing),
            triangles_of(drawing.model, drawing.pose),
        )
        corners = triangles.corners
        if len(corners) > _PLAIN_TRIANGLES:
            column = box.copy()
            column[0, 2] = min(transform_boxes(matrix, triangles.bounds)[0, 2], box[1, 2])
            corners = triangles.near(*transform_boxes(inverse(matrix), column))
        corners = corners @ matrix[:3, :3].T + matrix[:3, 3]
        corners = corners[((corners.min(1) <= box[1]) & (box[0] <= corners.max(1))).all(1)]
        return np.asarray(corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners)
