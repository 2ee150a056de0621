"""A box around each entry, so that those which cannot be seen are not sent to the card."""

from math import inf

import numpy as np

from xpy.assets.model import Pose
from xpy.display.pieces import Entry
from xpy.display.poses import pose_of
from xpy.geometry.arrays import Array
from xpy.geometry.mesh import Mesh
from xpy.world.frame import Drawings

# The head and the reach are rounded outward to steps of about this share of the reach, so that
# what is drawn changes now and then rather than in every frame.
_STEP = 1 / 32


class Extents:
    """Its arrays have a place for each entry's slot."""

    def __init__(self) -> None:
        self._rows: Array = np.zeros(0, np.int64)
        self._local: Array = np.zeros((2, 3, 0), np.float32)
        """Each box's middle and half its size, in its model's frame. Slots come last, for speed."""
        self._world = self._local
        self._posable: dict[int, Entry] = {}
        self._placed: int | None = None
        self._asked: object = None
        self._near: Array = np.zeros(0, bool)

    def refile(self, gone: list[Entry], come: list[Entry]) -> None:
        if not (gone or come):
            return
        self._placed = self._asked = None
        for entry in gone:
            self._posable.pop(entry.slot, None)
            self._rows[entry.slot] = 0
        slots = [entry.slot for entry in come]
        if (more := max(slots, default=-1) + 1 - len(self._rows)) > 0:
            self._rows = np.pad(self._rows, (0, more))
            self._local = np.pad(self._local, ((0, 0), (0, 0), (0, more)))
        self._rows[slots] = [entry.row for entry in come]
        bounds = np.reshape([entry.piece.mesh.bounds for entry in come], (-1, 2, 3))
        self._local[..., slots] = _box(bounds[:, 0].T, bounds[:, 1].T)
        self._posable |= {entry.slot: entry for entry in come if entry.piece.look.form.posable}

    def within(self, drawings: Drawings, head: Array, reach: float) -> Array:
        """False for entries wholly beyond that distance. It is the same array until it differs."""
        step = 2 ** np.floor(np.log2(reach * _STEP)) if 1e-9 < reach < 1e15 else inf
        if step == inf or not len(drawings.matrix):
            near = np.ones(len(self._rows), bool)
            self._asked = None
        else:
            head, reach = np.round(head / step) * step, (np.ceil(reach / step) + 1) * step
            asked = *head.tolist(), reach, drawings.revisions.matrix, drawings.revisions.poses
            if asked == self._asked:
                return self._near
            self._asked = asked
            with np.errstate(all="ignore"):
                near = self._within(drawings, head, reach)
        if not np.array_equal(near, self._near):
            self._near = near
        return self._near

    def _within(self, drawings: Drawings, head: Array, reach: float) -> Array:
        if self._placed != drawings.revisions.matrix:
            self._placed = drawings.revisions.matrix
            self._world = _moved(self._local, np.take(drawings.matrix, self._rows, 0, mode="clip"))
        near = _is_within(self._world, head, reach)
        # A pose may bring within reach what is beyond it at rest. The other way round does no harm.
        for slot in self._posable.keys() & np.flatnonzero(~near).tolist() if self._posable else ():
            row, piece = self._posable[slot].row, self._posable[slot].piece
            if pose := pose_of(drawings, row):
                box = _posed(self._local[..., [slot]], piece.mesh, piece.first_morph, pose)
                near[slot] = _is_within(_moved(box, drawings.matrix[[row]]), head, reach)[0]
        return near


def _box(low: Array, high: Array) -> Array:
    return np.array([(low + high) / 2, (high - low) / 2])


def _moved(boxes: Array, matrices: Array) -> Array:
    rows = np.ascontiguousarray(matrices.reshape(-1, 16).T[:12]).reshape(3, 4, -1)
    middles = (rows[:, :3] * boxes[0]).sum(axis=1) + rows[:, 3]
    return np.array([middles, (abs(rows[:, :3]) * boxes[1]).sum(axis=1)])


def _is_within(boxes: Array, head: Array, reach: float) -> Array:
    gaps = np.maximum(abs(boxes[0] - head[:, None].astype(np.float32)) - boxes[1], 0)
    return np.asarray(~((gaps * gaps).sum(axis=0) > reach * reach))


def _posed(box: Array, mesh: Mesh, first_morph: int, pose: Pose) -> Array:
    """A vertex lies between the places where its joints would each put it."""
    box = box.copy()
    if mesh.morph_vertices is not None:
        for weight, moves in zip(pose.morphs[first_morph:], mesh.morph_vertices, strict=False):
            box[1] += abs(weight * moves).max() if weight else 0
    if mesh.joints is None or mesh.weights is None or not len(pose.joints):
        return box
    middles, halves = _moved(box, pose.joints)
    return _box((middles - halves).min(axis=1), (middles + halves).max(axis=1))[..., None]
