"""Decides which batch each opaque entry is drawn in."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from xpy.display.batches import Batch, Instanced, Merged
from xpy.display.pieces import Entry, Piece
from xpy.geometry.arrays import Array

# A piece is instanced once it has this many uses, or its copies would have this many vertices.
_MANY_USES = 8
_MANY_VERTICES = 4096
# Only rows in the same block merge, which bounds the cost of changing one of them.
_BLOCK_ROWS = 1024


class Opaque:
    def __init__(self, root: Any) -> None:
        self._root = root
        self._uses: dict[Piece, set[Entry]] = {}
        self._batches: dict[Hashable, Batch] = {}
        self._homes: dict[int, Hashable] = {}
        """By slot."""
        self._near: Array = np.zeros(0, bool)
        self._changed: defaultdict[Hashable, set[int]] = defaultdict(set)

    def update(
        self, gone: list[Entry], come: list[Entry], shown: Array, near: Array, reshow: bool
    ) -> None:
        """`shown` has a flag for each row, and `near` for each slot."""
        arrivals: dict[Piece, list[Entry]] = {entry.piece: [] for entry in (*gone, *come)}
        for entry in gone:
            self._uses[entry.piece].remove(entry)
            self._remove(entry)
        for entry in come:
            arrivals[entry.piece].append(entry)
        for piece, entries in arrivals.items():
            uses = self._uses.setdefault(piece, set())
            # Those that stay may have to move, unless they are enough to be instanced regardless.
            unsettled = list(uses) if len(uses) < _MANY_USES else []
            uses.update(entries)
            merged = _merges(piece, len(uses))
            for entry in unsettled + entries:
                self._place(entry, merged)
            if not uses:
                del self._uses[piece]
        for key, rows in self._changed.items():
            if self._batches[key].entries:
                self._batches[key].rebuild(rows)
                self._batches[key].show(shown, near)
            else:
                self._batches.pop(key).node.remove_node()
        self._changed.clear()
        if reshow:
            for batch in self._batches.values():
                batch.show(shown, near)
        elif near is not self._near:
            crossed = np.flatnonzero(near[: len(self._near)] != self._near).tolist()
            for key in {self._homes[slot] for slot in crossed if slot in self._homes}:
                self._batches[key].show(shown, near)
        self._near = near

    def nodes(self) -> list[Any]:
        return [batch.node for batch in self._batches.values()]

    def _place(self, entry: Entry, merged: bool) -> None:
        group = (entry.piece.look, entry.row // _BLOCK_ROWS) if merged else entry.piece
        key = group, entry.mirrored
        if entry.slot in self._homes:
            if self._homes[entry.slot] == key:
                return
            self._remove(entry)
        if key not in self._batches:
            self._batches[key] = (Merged if merged else Instanced)(self._root, entry)
        self._batches[key].entries[entry.order] = entry
        self._homes[entry.slot] = key
        self._changed[key].add(entry.row)

    def _remove(self, entry: Entry) -> None:
        key = self._homes.pop(entry.slot)
        del self._batches[key].entries[entry.order]
        self._changed[key].add(entry.row)


def _merges(piece: Piece, uses: int) -> bool:
    few = uses < _MANY_USES and uses * len(piece.mesh.vertices) < _MANY_VERTICES
    return few and not piece.look.form.posable
