"""The parts of space that nodes watch, in arrays, so that a far one costs next to nothing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.matrices import transform_boxes
from xpy.geometry.volumes import Volume
from xpy.world.record import Record
from xpy.world.rows import Rows
from xpy.world.touch import Touchables, crossed
from xpy.world.transforms import Follower

if TYPE_CHECKING:
    from xpy.world.world import World

Part: TypeAlias = Literal["head", "wand", "aim"]
PARTS: tuple[Part, ...] = ("head", "wand", "aim")

_FAR = 1e30
_NOWHERE = np.full((2, 3), _FAR)
_EVERYWHERE = np.array([[-_FAR] * 3, [_FAR] * 3])


@dataclass(slots=True, eq=False)
class Zone:
    record: Record
    part: Part
    volume: Volume | None
    geometry: bool
    reach: float
    """How far the aim goes, or how near the head or wand must come to the geometry."""
    row: int = -1


class ZoneTable(Rows):
    """The zones that sense one part of a visitor."""

    node_row: Array
    local: Array
    box: Array

    def __init__(self, world: "World") -> None:
        super().__init__(node_row=0, local=_NOWHERE, box=_NOWHERE)
        self.zones: dict[int, Zone] = {}
        self.shaped: dict[Record, Zone] = {}
        self.margin = 0.0
        self.revision = 0
        self._world, self._follower = world, Follower(world._transforms)
        self._changed: set[int] = set()
        self._touchables: Touchables | None = None
        self._edges: Array | None = None

    def add(self, zone: Zone) -> None:
        if zone.geometry:
            self.shaped[zone.record], self._touchables = zone, None
            self.margin = max(self.margin, zone.reach)
        else:
            zone.row = self.take()
            self.zones[zone.row] = zone
            self._changed.add(zone.row)
        self.revision += 1

    def remove(self, zone: Zone) -> None:
        if zone.geometry:
            del self.shaped[zone.record]
            self._touchables = None
        else:
            del self.zones[zone.row]
            self._changed.discard(zone.row)
            self.give_back(zone.row)
            self._edges = None

    def update(self) -> tuple[int, ...]:
        """Something that differs from the last whenever a zone may have."""
        if self._follower.stirred:
            moved = self._follower.moved(self.node_row[: self.count])
            self._place(moved)
        if self._changed:
            rows = np.array(sorted(self._changed))
            zones = [self.zones[row] for row in rows.tolist()]
            self._changed.clear()
            self.node_row[rows] = [zone.record.row for zone in zones]
            self.local[rows] = [
                zone.volume.bounds if zone.volume else _EVERYWHERE for zone in zones
            ]
            self._follower.follow(self.node_row[rows])
            self._place(rows)
        if not self.shaped:
            return (self.revision,)
        drawings = self._world._drawings
        drawings.update()
        return self.revision, drawings.census, drawings.placings

    @property
    def touchables(self) -> Touchables:
        drawings = self._world._drawings
        if self._touchables is None or self._touchables.census != drawings.census:
            self._touchables = Touchables(drawings, self.shaped)
        return self._touchables

    def around(self, start: Array, end: Array) -> list[Zone]:
        """The zones whose boxes overlap the box around a short line."""
        if self._edges is None:
            # Laid out so that one comparison of long rows does it.
            boxes = self.box[: self.count]
            self._edges = np.concatenate([boxes[:, 0].T, -boxes[:, 1].T], dtype=float).copy()
        limits = np.concatenate([np.maximum(start, end), -np.minimum(start, end)]) + 1e-6
        return self._listed((self._edges <= limits[:, None]).all(0))

    def along(self, start: Array, end: Array) -> list[Zone]:
        return self._listed(crossed(self.box[: self.count], start, end))

    def _listed(self, chosen: Array) -> list[Zone]:
        return [self.zones[row] for row in np.flatnonzero(chosen).tolist() if row in self.zones]

    def _place(self, rows: Array) -> None:
        local = self.local[rows]
        boxes = transform_boxes(self._world._transforms.world[self.node_row[rows]], local)
        self.box[rows] = np.where(abs(local) == _FAR, local, boxes)
        self._edges = None
        self.revision += 1
