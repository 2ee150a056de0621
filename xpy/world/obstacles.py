"""The walls and floors near a body, and its stride among them."""

import math
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xpy.geometry.arrays import Array, Vector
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
_NO_FACES = np.zeros((0, 10))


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
            stride(_NO_FACES, (0.0,) * 3, (0.0,) * 3, (1.0,) * 3, 0.0, 0.0)


class Neighbourhood:
    """Keeps the faces around one body for as long as they serve."""

    def __init__(self, obstacles: Obstacles, kind_of: Callable[[Record], int]) -> None:
        self._obstacles, self._kind_of = obstacles, kind_of
        self._region: tuple[float, ...] = ()
        self._groups: dict[tuple[Any, ...], Array] = {}
        self._revision = -1
        self._faces: Array = _NO_FACES
        self._listed: list[list[float]] | None = None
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
            feet, ground, face = self._step(feet, part, build, float(relief), float(stick))
            if left and feet == before:
                return self.stride(feet, (0, 0, way[2]), build, relief, stick)
        return Footing(feet, ground, self._owners[face] if face >= 0 else None)

    def _step(self, *how: Any) -> Any:
        if self._obstacles.compiled:
            return self._obstacles.compiled(self._faces, *how)
        self._listed = self._listed or self._faces.tolist()
        return plain.stride(self._listed, *how)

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
        stamps, groups = self._obstacles._transforms.stamp, {}
        for drawing in self._obstacles.around(*box):
            if kind := self._kind_of(drawing.record):
                key = drawing, kind, stamps[drawing.record.row], region
                known = self._groups.get(key)
                groups[key] = self._group(drawing, kind, box) if known is None else known
        if groups.keys() != self._groups.keys():
            self._faces = np.concatenate([_NO_FACES, *groups.values()])
            self._owners = [
                key[0].record for key, group in groups.items() for _ in range(len(group))
            ]
            self._listed = None
        self._region, self._revision, self._groups = region, revision, groups

    def _group(self, drawing: Drawing, kind: int, box: Array) -> Array:
        matrix = self._obstacles.placement(drawing)
        corners = triangles_of(drawing.model, drawing.pose).near(box, matrix)
        faces = np.full((len(corners), 10), float(kind))
        faces[:, :9] = (corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners).reshape(-1, 9)
        return faces
