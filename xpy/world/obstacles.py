"""The walls and floors near a body, and its stride among them."""

import math
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xpy.geometry.arrays import Array, Vector
from xpy.geometry.matrices import inverse
from xpy.geometry.triangles import Triangles, winding
from xpy.geometry.walking import stride as plain
from xpy.world.boxes import EVERYWHERE, FAR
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
        self._resized: dict[Record, tuple[int, Array]] = {}

    def motion_of(self, record: Record) -> Array | None:
        """From where its points were as the step began to where they are, if they went there."""
        history = self._world._history
        before, (step, growth) = history.matrix(record), self._resized.get(record, (-1, None))
        is_resized = step == self._world._steps
        if (before is None and not is_resized) or history.has_jumped(record):
            return None
        now = self._transforms.matrix(record.row)
        back = inverse(now if before is None else before)
        return np.asarray(now @ growth @ back if is_resized else now @ back)

    def _replacing(self, old: Drawing, new: Drawing) -> None:
        steps = self._world._steps
        # A glide's last change comes when it is already over.
        self._resized = {r: it for r, it in self._resized.items() if it[0] >= steps - 1}
        if old.model is new.model and (new.record.glides or new.record in self._resized):
            self._resized[new.record] = steps, new.matrix @ inverse(old.matrix)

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
        self._is_free = False

    def stride(
        self, feet: Vector, way: Vector, build: Vector, relief: float = 0, stick: float = 0
    ) -> Footing:
        """As `xpy.geometry.walking.stride`, for any distance."""
        length, radius = math.hypot(way[0], way[1]), build[0]
        share = min(_FARTHEST * radius / max(length, 1e-300), 1)
        # A stride goes across and then up, so a slanting flight is taken in short ones.
        slant = min(length * share, abs(way[2]) * share) / radius
        stretches = int(max(length * share / (_STRETCH * radius), slant)) + 1
        dx, dy, dz = way[0] * share / stretches, way[1] * share / stretches, way[2] / stretches
        for left in reversed(range(stretches)):
            before = feet
            self._gather(feet, math.hypot(dx, dy), max(dz, 0), build)
            feet, ground, face = self._step(feet, (dx, dy, dz), build, float(relief), float(stick))
            if left and feet == before:
                break
        return Footing(feet, ground, self._owners[face] if face >= 0 else None)

    def prison(self, point: Vector, room: float) -> Record | None:
        """The closed wall, thinner than a room, in which the body's middle lies."""
        if self._is_free:
            return None
        middle = np.array(point)
        box = middle + np.array([[-room, -room, 0], [room, room, 0]])
        drawings = self._obstacles.around(*box)
        for record in dict.fromkeys(d.record for d in drawings if self._kind_of(d.record)):
            near = np.concatenate([self._corners(d, box) for d in drawings if d.record is record])
            if _width(Triangles(near), middle, room) < room:
                drawn = [d for d in (record.drawn or {}).values() if d.touchable]
                corners = np.concatenate([self._corners(d, EVERYWHERE) for d in drawn])
                if winding(corners, middle) > 0.999:
                    return record
        self._is_free = True
        return None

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
            self._listed, self._is_free = None, False
        self._region, self._revision, self._groups = region, revision, groups

    def _group(self, drawing: Drawing, kind: int, box: Array) -> Array:
        corners = self._corners(drawing, box).reshape(-1, 9)
        return np.column_stack([corners, np.full(len(corners), float(kind))])

    def _corners(self, drawing: Drawing, box: Array) -> Array:
        matrix = self._obstacles.placement(drawing)
        corners = triangles_of(drawing.model, drawing.pose).near(box, matrix)
        return corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners


def _width(triangles: Triangles, point: Array, most: float) -> float:
    """The least distance, across the point, between the backs of two faces."""
    reaches = np.full((2, 4), math.inf)
    for side, number in np.ndindex(reaches.shape):
        angle = (number / 4 + side) * math.pi
        way = np.array([math.cos(angle), math.sin(angle), 0]) * most
        if hit := triangles.first_hit(point, point + way):
            a, b, c = hit[1]
            if np.cross(b - a, c - a) @ way < 0:
                return math.inf
            reaches[side, number] = hit[0] * most
    return float(reaches.sum(0).min())
