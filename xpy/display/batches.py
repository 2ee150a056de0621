"""The two ways to draw many opaque entries at once. Each draws its entries in their order."""

from itertools import pairwise
from typing import Any

import numpy as np
from panda3d import core

from xpy.display.geoms import make_geom, with_faces
from xpy.display.pieces import PART_BITS, Entry
from xpy.display.tables import Table
from xpy.geometry.arrays import Array

_MOST_RESTLESS = 16


class Batch:
    def __init__(self, parent: Any, node: Any) -> None:
        self.entries: dict[int, Entry] = {}
        self.node = core.NodePath(node)
        self._parent = parent
        self._orders: Array = np.zeros(0, np.int64)
        self._rows = self._slots = self._orders

    def rebuild(self, changed_rows: set[int]) -> None:
        """Catches up with `entries`, of which there must be some."""
        self._orders = np.sort(np.fromiter(self.entries, np.int64, len(self.entries)))
        self._rows = self._orders >> PART_BITS
        self._slots = np.array([self.entries[order].slot for order in self._orders.tolist()])
        first = self.entries[int(self._orders[0])]
        # Draw order settles ties in depth, so it must not depend on earlier Frames.
        sort = (first.row << 11 | min(first.part, 2047)) % 2**32 - 2**31
        if not self.node.has_parent() or self.node.get_sort() != sort:
            self.node.reparent_to(self._parent, sort)

    def show(self, shown: Array, near: Array) -> None:
        """Takes a flag for each row of the Frame, and one for each slot."""
        near = near[self._slots]
        drawn = shown[self._rows] & near
        if drawn.any():
            self.node.show()
            self._choose(drawn, near)
        else:
            self.node.hide()

    def _choose(self, drawn: Array, near: Array) -> None:
        """Takes two flags for each entry."""
        raise NotImplementedError


class Instanced(Batch):
    """One piece, drawn once for each row in a list."""

    def __init__(self, parent: Any, sample: Entry) -> None:
        super().__init__(parent, core.GeomNode("instanced"))
        self._listed = self._rows
        self._list = Table(integers=True)
        sample.piece.fill(self.node.node(), sample.mirrored, blended=False)
        self.node.set_shader_inputs(instances=self._list.texture, first_instance=0)

    def _choose(self, drawn: Array, near: Array) -> None:
        listed = self._rows[drawn]
        if not np.array_equal(listed, self._listed):
            self._listed = listed
            self._list.write(listed)
            self.node.set_instance_count(len(listed))


class _Run:
    def __init__(self, entries: list[Entry]) -> None:
        meshes = [entry.piece.mesh for entry in entries]
        self.geom = self._whole = make_geom(meshes, [entry.row for entry in entries])
        self.near: Array = np.ones(len(entries), bool)
        self._counts = np.array([len(mesh.faces) for mesh in meshes])

    def keep(self, near: Array) -> bool:
        """Says whether that changed `geom`."""
        if np.array_equal(near, self.near):
            return False
        self.near = near
        self.geom = with_faces(self._whole, near.repeat(self._counts)) if near.any() else None
        return True


class Merged(Batch):
    """Small meshes of one look, joined into one. The shader drops those of hidden rows, and
    those that are too far off are left out of the list of faces.

    Rows that changed lately are likely to change again, so the joined mesh is cut on each side
    of them, and the runs between them are left alone when they do.
    """

    def __init__(self, parent: Any, sample: Entry) -> None:
        super().__init__(parent, core.GeomNode("merged"))
        self.node.set_state(sample.piece.look.state(sample.mirrored, merged=True))
        self._restless: list[int] = []
        self._runs: dict[tuple[int, int], _Run] = {}

    def rebuild(self, changed_rows: set[int]) -> None:
        super().rebuild(changed_rows)
        if self._runs and len(changed_rows) <= _MOST_RESTLESS:
            earlier = [row for row in self._restless if row not in changed_rows]
            self._restless = [*changed_rows, *earlier][:_MOST_RESTLESS]
        cuts = sorted({0, 2**31, *self._restless, *(row + 1 for row in self._restless)})
        runs = {}
        for low, high in pairwise(cuts):
            if (low, high) in self._runs and not any(low <= row < high for row in changed_rows):
                runs[low, high] = self._runs[low, high]
            elif entries := self._between(low, high):
                runs[low, high] = _Run(entries)
        self._runs = runs
        self._fill()

    def _choose(self, drawn: Array, near: Array) -> None:
        changed = False
        for run in self._runs.values():
            changed |= run.keep(near[: len(run.near)])
            near = near[len(run.near) :]
        if changed:
            self._fill()

    def _fill(self) -> None:
        self.node.node().remove_all_geoms()
        for run in self._runs.values():
            if run.geom is not None:
                self.node.node().add_geom(run.geom)

    def _between(self, low: int, high: int) -> list[Entry]:
        start, end = np.searchsorted(self._rows, (low, high))
        return [self.entries[order] for order in self._orders[start:end].tolist()]
