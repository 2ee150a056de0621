"""What nodes draw, as triangles that can be bumped into and shot at."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from xpy.assets.model import Model, Pose
from xpy.geometry.arrays import Array, Vector
from xpy.geometry.matrices import inverse, transform_boxes, transform_points
from xpy.geometry.triangles import Triangles
from xpy.world.boxes import BoxTable
from xpy.world.drawings import Drawing
from xpy.world.record import Record

if TYPE_CHECKING:
    from xpy.world.node import Node
    from xpy.world.world import World

_KNOWN: WeakKeyDictionary[Model, tuple[Pose | None, Triangles]] = WeakKeyDictionary()


class Hit(NamedTuple):
    """Where a line meets what a node draws, in the world. The normal faces the line's start."""

    node: "Node"
    point: Vector
    normal: Vector
    distance: float


def triangles_of(model: Model, pose: Pose | None = None) -> Triangles:
    known = _KNOWN.get(model)
    if known is None or known[0] is not pose:
        posed = zip(model.vertices(pose), model.parts, strict=True)
        groups = [at[part.mesh.faces] for at, part in posed if part.mesh.faces.shape[1] == 3]
        corners = np.concatenate([np.zeros((0, 3, 3), np.float32), *groups])
        known = _KNOWN[model] = pose, Triangles(corners)
    return known[1]


class Surfaces(BoxTable):
    """The touchable drawings of the nodes that it is told of, while they are awake.

    The box of one that has moved holds all that it passed through in that step.
    """

    def __init__(self, world: "World") -> None:
        super().__init__(world._transforms)
        self.drawings: dict[int, Drawing] = {}
        self.most_triangles = 0
        """In any one drawing that it has held."""
        self._world = world
        self._rows: dict[Record, dict[str, int]] = {}
        self._changed: dict[Record, bool] = {}

    def review(self, record: Record, belongs: bool = True) -> None:
        self._changed[record] = belongs

    def update(self) -> int:
        self.follow()
        if self._changed:
            changed, self._changed = self._changed, {}
            rows = [
                row for record, belongs in changed.items() for row in self._list(record, belongs)
            ]
            if rows:
                fresh = [self.drawings[row] for row in rows]
                boxes = np.array([self._bounds(drawing) for drawing in fresh])
                boxes = transform_boxes(np.array([drawing.matrix for drawing in fresh]), boxes)
                self.fill(np.array(rows), [drawing.record.row for drawing in fresh], boxes)
        return self.revision

    def around(self, low: Array, high: Array) -> list[Drawing]:
        self.update()
        return [self.drawings[row] for row in self.rows_around(low, high) if row in self.drawings]

    def placement(self, drawing: Drawing) -> Array:
        return np.asarray(self._transforms.world[drawing.record.row] @ drawing.matrix)

    def hits(self, line: Array, counts: Callable[[Drawing], bool]) -> Iterator[Hit]:
        self.update()
        start, end = line
        length = float(np.linalg.norm(end - start))
        for drawing in filter(None, map(self.drawings.get, self.rows_along(start, end))):
            if not counts(drawing):
                continue
            matrix = self.placement(drawing)
            seen = transform_points(inverse(matrix), line)
            if met := triangles_of(drawing.model, drawing.pose).first_hit(*seen):
                a, b, c = transform_points(matrix, met[1])
                normal = np.cross(b - a, c - a)
                normal /= np.copysign(np.linalg.norm(normal) or 1, normal @ (start - end))
                point = start + (end - start) * met[0]
                yield Hit(drawing.record.node, _vector(point), _vector(normal), length * met[0])

    def _list(self, record: Record, belongs: bool) -> Iterator[int]:
        """Brings its rows up to date, and gives those that need new boxes."""
        drawn = (record.drawn or {}) if belongs and record.awake else {}
        before, now = self._rows.pop(record, {}), {}
        for key, drawing in drawn.items():
            if drawing.touchable and drawing.model.parts:
                row = now[key] = before.pop(key) if key in before else self.take()
                if not _is_alike(self.drawings.get(row), drawing):
                    self.drawings[row] = drawing
                    yield row
        for row in before.values():
            del self.drawings[row]
            self.give_back(row)
        if now:
            self._rows[record] = now

    def _bounds(self, drawing: Drawing) -> Array:
        count = sum(len(part.mesh.faces) for part in drawing.model.parts)
        self.most_triangles = max(self.most_triangles, count)
        if drawing.pose is None or not drawing.record.blocks:
            return drawing.model.bounds
        points = np.concatenate(drawing.model.vertices(drawing.pose))
        return np.array([points.min(0), points.max(0)])

    def _place(self, rows: Array) -> None:
        super()._place(rows)
        before = transform_boxes(
            self._world._history.matrices(self.node_row[rows]), self.local[rows]
        )
        self.box[rows, 0] = np.minimum(self.box[rows, 0], before[:, 0])
        self.box[rows, 1] = np.maximum(self.box[rows, 1], before[:, 1])


def _is_alike(old: Drawing | None, new: Drawing) -> bool:
    if old is None or old is new:
        return old is new
    is_same = (old.model, old.pose, old.visible) == (new.model, new.pose, new.visible)
    return is_same and np.array_equal(old.matrix, new.matrix)


def _vector(array: Array) -> Vector:
    x, y, z = array.tolist()
    return x, y, z
