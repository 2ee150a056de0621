"""Owns the arrays that kernels work in, and gives them more room when they ask."""

import threading
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any, TypeVar

import numpy as np

from xpy.bsp.kernels.layout import HEADS, ITEMS, MOST_CORNERS, NOBODY, POOLS, Full
from xpy.geometry.arrays import Array

T = TypeVar("T")

MOST_BYTES = 1 << 29
"""In any one pool."""
_IDLE_BYTES = 1 << 25
_HEADROOM, _SPARE = 1.5, 128
_NOWHERE = (1e100,) * 3 + (-1e100,) * 3
_ADDRESS, _CAPACITY, _USED, _WANTED = range(4)


def _kernel(module: str, name: str) -> "cached_property[Any]":
    def load(_: object) -> Any:
        from xpy.bsp.kernels.records import ready

        return ready(getattr(import_module(f"xpy.bsp.kernels.{module}"), name))

    return cached_property(load)


class _Kernels:
    """Each is loaded or compiled when it is first named."""

    grow = _kernel("building", "grow")
    collide = _kernel("colliding", "collide")
    cut = _kernel("cutting", "cut")
    find_patches = _kernel("importing", "find_patches")
    load_faces = _kernel("importing", "load_faces")
    shatter = _kernel("importing", "shatter")
    label_by_winding = _kernel("importing", "label_by_winding")
    list_near = _kernel("listing", "list_near")
    merge = _kernel("merging", "merge")
    move = _kernel("moving", "move")
    tighten = _kernel("moving", "tighten")
    paint = _kernel("painting", "paint")
    check_matrix = _kernel("placing", "check_matrix")
    find_overgrown = _kernel("pruning", "find_overgrown")
    shatter_cell = _kernel("pruning", "shatter_cell")
    label_by_tree = _kernel("pruning", "label_by_tree")
    cast = _kernel("rays", "cast")
    contain = _kernel("rays", "contain")
    find_contacts = _kernel("relating", "find_contacts")
    find_windings = _kernel("relating", "find_windings")
    replace = _kernel("replacing", "replace")
    list_pieces = _kernel("sections", "list_pieces")
    collide_sheets = _kernel("sheets", "collide_sheets")
    stitch = _kernel("stitching", "stitch")
    shelve = _kernel("stitching", "shelve")
    list_tiles = _kernel("stitching", "list_tiles")
    arrange = _kernel("surface", "arrange")
    sweep = _kernel("sweeping", "sweep")
    plant = _kernel("tree", "plant")
    trim = _kernel("trimming", "trim")

    @cached_property
    def merging(self) -> tuple[Any, ...]:
        """A merge's steps. Those of a rebuild load with them, so no later frame has to wait."""
        _ = self.shatter_cell, self.grow, self.label_by_tree
        return self.cut, self.merge, self.replace, self.plant, self.arrange, self.find_overgrown


kernels = _Kernels()


class Block:
    """A head, whose address kernels are given, and the pools that it points to."""

    def __init__(self, layout: str) -> None:
        self.layout = layout
        self.head = np.zeros((), HEADS[layout])
        self.address: int = self.head.ctypes.data
        self._words = self.head.reshape(1).view(np.int64).data
        self._places = {name: 4 * place for place, name in enumerate(POOLS[layout])}
        self.arrays = {name: np.empty(0, ITEMS[item]) for name, item in POOLS[layout].items()}

    def __getitem__(self, name: str) -> Array:
        """A view of the items in use, good until a kernel runs."""
        return self.arrays[name][: self._words[self._places[name] + _USED]]

    def __setitem__(self, name: str, items: Array) -> None:
        self.resize(name, len(items))[...] = items

    def copied(self, name: str) -> Array:
        # As bytes, since numpy copies records a field at a time.
        items = self[name]
        return np.frombuffer(bytearray(items.view(np.uint8)), items.dtype)

    def lend(self, name: str, items: Array) -> None:
        """Makes a contiguous array the pool, without copying it."""
        self.arrays[name], place = items, self._places[name]
        self._words[place + _ADDRESS] = items.ctypes.data
        self._words[place + _CAPACITY] = self._words[place + _USED] = len(items)

    def resize(self, name: str, count: int) -> Array:
        """Drops a pool's items, and gives that many new ones to be filled in."""
        self._words[self._places[name] + _USED] = 0
        self.reserve(name, count)
        self._words[self._places[name] + _USED] = count
        return self[name]

    def reserve(self, name: str, count: int) -> None:
        if count > len(self.arrays[name]):
            self._allocate(name, count)

    def _limit(self, name: str) -> int:
        return MOST_BYTES // ITEMS[POOLS[self.layout][name]].itemsize

    def _allocate(self, name: str, count: int) -> None:
        dtype = ITEMS[POOLS[self.layout][name]]
        if count > self._limit(name):
            raise ValueError(
                f"the solid is too intricate: its {name} would take over {MOST_BYTES >> 20} MB"
            )
        kept, array = self[name][:count], np.empty(count, dtype)
        array[: len(kept)].view(np.uint8)[...] = kept.view(np.uint8)
        self.lend(name, array)
        self._words[self._places[name] + _USED] = len(kept)

    def grow(self) -> None:
        """Enlarges the pool, if any, that a kernel found too small."""
        for name, place in self._places.items():
            if wanted := self._words[place + _WANTED]:
                self._words[place + _WANTED] = 0
                self._allocate(name, max(wanted, self._roomy(name, wanted)))

    def _roomy(self, name: str, count: int) -> int:
        """Enough that the next cuts need not copy the pool. Memory costs nothing until used."""
        return min(int(count * _HEADROOM) + _SPARE, self._limit(name))

    def fit(self) -> None:
        for name, array in self.arrays.items():
            count = self._roomy(name, len(self[name]))
            if not 0.8 * count <= len(array) <= 1.2 * count:
                self._allocate(name, count)

    def drop(self, name: str) -> None:
        self._allocate(name, 0)

    def release(self) -> None:
        """Gives back what a large job took."""
        for name, array in self.arrays.items():
            if array.nbytes > _IDLE_BYTES:
                self.drop(name)

    def copy(self) -> "Block":
        other = Block(self.layout)
        for name in self.head.dtype.names or ():
            if name in self.arrays:
                items = self[name]
                other.reserve(name, self._roomy(name, len(items)))
                other.resize(name, len(items)).view(np.uint8)[...] = items.view(np.uint8)
            else:
                other.head[name] = self.head[name]
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        # Addresses must not be copied or pickled.
        names = self.head.dtype.names or ()
        parts = {name: self[name] if name in self.arrays else self.head[name] for name in names}
        return _restored, (self.layout, parts)


def _restored(layout: str, parts: dict[str, Array]) -> Block:
    block = Block(layout)
    for name, part in parts.items():
        (block if name in block.arrays else block.head)[name] = part
    return block


def empty_solid() -> Block:
    solid = Block("solid")
    solid.head["free_face"] = -1
    solid.resize("nodes", 1)[0] = ((0, 0, 0, 0), 0, NOBODY, _NOWHERE, -1, NOBODY, 1, 1)
    solid.resize("buckets", 1)[0] = (_NOWHERE, 0, -1, -1, 0, 0, 0)
    solid.resize("tiles", 1)[0] = (0, 0, 0)
    solid.resize("gaps", MOST_CORNERS + 1)[:] = -1
    return solid


class Work(Block):
    """Scratch space for kernels."""

    def __init__(self) -> None:
        super().__init__("work")
        self.matrix = self.head["matrix"].reshape(4, 4)
        self.struck = self.head["struck"].data.cast("B")
        self.head["array_type"], self.head["double_type"] = id(np.ndarray), id(np.dtype(float))
        self.spare = Block("solid")
        self.is_large = False

    def _roomy(self, name: str, count: int) -> int:
        """More yet, since each shortage starts the job again."""
        return min(int(count * _HEADROOM**4) + 16 * _SPARE, self._limit(name))

    def run(self, solid: Block | None, job: Callable[..., T], *arguments: Any) -> T:
        """Runs a job that may change that solid, again and again until it has room."""
        while True:
            try:
                return job(*arguments)
            except Full:
                self.make_room(solid)

    def make_room(self, solid: Block | None) -> None:
        for block in (self, self.spare, *([solid] if solid else [])):
            block.grow()
        self.is_large = True

    def rest(self) -> None:
        if self.is_large:
            self.is_large = False
            self.release()
            self.spare.release()


class _Local(threading.local):
    def __init__(self) -> None:
        self.work = Work()


local = _Local()
