"""The two ways to draw many opaque entries at once. Each draws its entries in their order."""

from itertools import pairwise
from typing import Any

import numpy as np
from panda3d import core

from xpy.display.geoms import make_geom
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
        self._rows = self._orders

    def rebuild(self, changed_rows: set[int]) -> None:
        """Catches up with `entries`, of which there must be some."""
        self._orders = np.sort(np.fromiter(self.entries, np.int64, len(self.entries)))
        self._rows = self._orders >> PART_BITS
        first = self.entries[int(self._orders[0])]
        # Draw order settles ties in depth, so it must not depend on earlier Frames.
        sort = (first.row << 11 | min(first.part, 2047)) % 2**32 - 2**31
        if not self.node.has_parent() or self.node.get_sort() != sort:
            self.node.reparent_to(self._parent, sort)

    def show(self, shown: Array) -> None:
        """Takes a flag for each row of the Frame."""
        (self.node.show if shown[self._rows].any() else self.node.hide)()


class Instanced(Batch):
    """One piece, drawn once for each row in a list."""

    def __init__(self, parent: Any, sample: Entry) -> None:
        super().__init__(parent, core.GeomNode("instanced"))
        self._listed = self._rows
        self._list = Table(integers=True)
        sample.piece.fill(self.node.node(), sample.mirrored, blended=False)
        self.node.set_shader_inputs(instances=self._list.texture, first_instance=0)

    def show(self, shown: Array) -> None:
        super().show(shown)
        listed = self._rows[shown[self._rows]]
        if len(listed) and not np.array_equal(listed, self._listed):
            self._listed = listed
            self._list.write(listed)
            self.node.set_instance_count(len(listed))


class Merged(Batch):
    """Small meshes of one look, joined into one. The shader drops those of hidden rows.

    Rows that changed lately are likely to change again, so the joined mesh is cut on each side
    of them, and the runs between them are left alone when they do.
    """

    def __init__(self, parent: Any, sample: Entry) -> None:
        super().__init__(parent, core.GeomNode("merged"))
        self.node.set_state(sample.piece.look.state(sample.mirrored, merged=True))
        self._restless: list[int] = []
        self._runs: dict[tuple[int, int], Any] = {}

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
                meshes = [entry.piece.mesh for entry in entries]
                runs[low, high] = make_geom(meshes, [entry.row for entry in entries])
        self._runs = runs
        self.node.node().remove_all_geoms()
        for geom in runs.values():
            self.node.node().add_geom(geom)

    def _between(self, low: int, high: int) -> list[Entry]:
        start, end = np.searchsorted(self._rows, (low, high))
        return [self.entries[order] for order in self._orders[start:end].tolist()]
