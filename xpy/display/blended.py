"""Draws what can be seen through from far to near, instancing neighbours that are alike."""

from typing import Any

import numpy as np
from panda3d import core

from xpy.display.pieces import PART_BITS, Entry
from xpy.display.tables import Table
from xpy.geometry.arrays import Array

# Entries of one kind can share a draw. Kind 0 marks a slot that is not ours.
_SLOT = np.dtype([("kind", np.int64), ("order", np.int64), ("centre", np.float64, 3)])


class Blended:
    def __init__(self, root: Any) -> None:
        self._root = root
        self._slots: Array = np.zeros(0, _SLOT)
        self._entries: dict[int, Entry] = {}
        self._listed: Array = np.zeros(0, np.int64)
        self._list = Table(integers=True)
        self._runs: Array = np.zeros((0, 3), np.int64)
        self._nodes: list[Any] = []
        root.set_shader_input("instances", self._list.texture)

    def update(self, gone: list[Entry], come: list[Entry]) -> None:
        for entry in gone:
            self._slots["kind"][entry.slot] = 0
            del self._entries[entry.slot]
        if not come:
            return
        slots = [entry.slot for entry in come]
        if (lacking := max(slots) + 1 - len(self._slots)) > 0:
            self._slots = np.append(self._slots, np.zeros(lacking, _SLOT))
        self._entries.update(zip(slots, come, strict=True))
        self._slots["kind"][slots] = [entry.piece.key * 2 + entry.mirrored for entry in come]
        self._slots["order"][slots] = [entry.order for entry in come]
        self._slots["centre"][slots] = np.mean([entry.piece.mesh.bounds for entry in come], axis=1)

    def arrange(self, matrices: Array, shown: Array, near: Array, head: Array) -> None:
        """Distance is from the head, so that one order serves every wall and both eyes."""
        if not self._entries and not self._nodes:
            return
        slots = self._far_to_near(matrices, shown, near, head)
        rows, kinds = self._slots["order"][slots] >> PART_BITS, self._slots["kind"][slots]
        if not np.array_equal(rows, self._listed):
            self._listed = rows
            self._list.write(rows)
        starts = np.flatnonzero(np.diff(kinds, prepend=0))
        runs = np.column_stack([kinds[starts], starts, np.diff(starts, append=len(slots))])
        while len(self._nodes) > len(runs):
            self._nodes.pop().remove_node()
        while len(self._nodes) < len(runs):
            self._nodes.append(self._root.attach_new_node(core.GeomNode("run"), len(self._nodes)))
        before = np.zeros_like(runs)
        before[: len(self._runs)] = self._runs[: len(runs)]
        for run in np.flatnonzero((runs != before).any(axis=1)).tolist():
            _, start, count = runs[run].tolist()
            _set_run(self._nodes[run], self._entries[int(slots[start])], start, count)
        self._runs = runs

    def samples(self) -> list[Any]:
        """A new node for each piece."""
        nodes = []
        for entry in {entry.piece: entry for entry in self._entries.values()}.values():
            nodes.append(core.NodePath(core.GeomNode("sample")))
            _set_run(nodes[-1], entry, 0, 1)
        return nodes

    def _far_to_near(self, matrices: Array, shown: Array, near: Array, head: Array) -> Array:
        slots = np.flatnonzero(self._slots["kind"])
        slots = slots[shown[self._slots["order"][slots] >> PART_BITS] & near[slots]]
        orders, centres = self._slots["order"][slots], self._slots["centre"][slots]
        placed = matrices[orders >> PART_BITS, :3]
        with np.errstate(all="ignore"):
            away = (placed[:, :, :3] * centres[:, None]).sum(axis=2) + placed[:, :, 3] - head
            return np.take(slots, np.lexsort((orders, -(away * away).sum(axis=1))))


def _set_run(node: Any, entry: Entry, start: int, count: int) -> None:
    entry.piece.fill(node.node(), entry.mirrored, blended=True)
    node.set_shader_input("first_instance", start)
    node.set_instance_count(count * entry.piece.look.passes)
