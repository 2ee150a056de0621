"""Tells nodes when a visitor's head, wand or aim comes into their part of space, and leaves it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.matrices import inverse, transform_boxes, transform_points
from xpy.geometry.volumes import Volume
from xpy.world.record import Record
from xpy.world.rows import Rows
from xpy.world.touch import Touchables, crossed
from xpy.world.transforms import Follower
from xpy.world.visitors import Visitor

if TYPE_CHECKING:
    from xpy.world.world import World

Part: TypeAlias = Literal["head", "wand", "aim"]
PARTS: tuple[Part, ...] = ("head", "wand", "aim")

_FAR = 1e30
_NOWHERE = np.full((2, 3), _FAR)
_EVERYWHERE = np.array([[-_FAR] * 3, [_FAR] * 3])
# The longest aim, in the scene's units.
_HORIZON = 1e5


@dataclass(slots=True, eq=False)
class Zone:
    record: Record
    part: Part
    volume: Volume | None
    geometry: bool
    reach: float
    """How far the aim goes, or how near the head or wand must come to the geometry."""
    row: int = -1


class _Group(Rows):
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
            self.local[rows] = [zone.volume.bounds if zone.volume else _EVERYWHERE for zone in zones]
            self._follower.follow(self.node_row[rows])
            self._place(rows)
        if not self.shaped:
            return (self.revision,)
        drawings = self._world._drawings
        drawings.update()
        return self.revision, drawings.census, drawings.placings, drawings.showings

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


class _Trail:
    """What is remembered of one part of one visitor."""

    def __init__(self) -> None:
        self.point: Array | None = None
        self.seen: object = None
        self.inside: dict[Record, float] = {}
        """With how far off each is."""


class Zones:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._groups = {part: _Group(world) for part in PARTS}
        self._trails: dict[tuple[Visitor, Part], _Trail] = {}

    def put(self, zone: Zone) -> None:
        """A visitor who was in the node's last zone is not entering this one."""
        record = zone.record
        if record.zone and record.zone.part == zone.part:
            self._groups[zone.part].remove(record.zone)
        else:
            self.remove(record)
        record.zone = zone
        self._groups[zone.part].add(zone)

    def remove(self, record: Record) -> None:
        if record.zone:
            self.refresh(record)
            self._groups[record.zone.part].remove(record.zone)
            record.zone = None

    def refresh(self, record: Record) -> None:
        """Forgets who is inside, so that whoever is there when it wakes enters anew."""
        assert record.zone
        self._groups[record.zone.part].revision += 1
        for trail in self._trails.values():
            trail.inside.pop(record, None)

    def sense(self) -> None:
        groups = [(p, g, g.update()) for p, g in self._groups.items() if g.zones or g.shaped]
        for visitor in self._world._visitors.all:
            jumped = visitor._has_jumped()
            for part in PARTS:
                if not visitor.present and (trail := self._trails.pop((visitor, part), None)):
                    for record in list(trail.inside):
                        self._tell(record, "on_exit", visitor)
            for part, group, revision in groups if visitor.present else ():
                self._follow(visitor, part, group, revision, jumped)
        self._world._post.visitor = None

    def first_for_wand(self, start: Array, end: Array) -> float | None:
        """The share of the way along a line at which a wand would first be in a zone."""
        group = self._groups["wand"]
        group.update()
        shares = [share for _, share in group.touchables.along(start, end)]
        for zone in group.along(start, end):
            if zone.volume and zone.record.awake and (span := self._span(zone, start, end)):
                shares.append((span[0] + span[1]) / 2 if span[0] else 0.0)
        return min(shares, default=None)

    def _follow(
        self, visitor: Visitor, part: Part, group: _Group, revision: object, jumped: bool
    ) -> None:
        trail = self._trails.get((visitor, part)) or self._trails.setdefault((visitor, part), _Trail())
        transforms = self._world._transforms
        row = visitor._records["user" if part == "head" else "wand"].row
        seen = revision, transforms.stamp[row]
        if seen != trail.seen:
            matrix = transforms.matrix(row)
            point = matrix[:3, 3]
            recent = trail.point is not None and not jumped and self._is_recent(trail)
            start = trail.point if recent and trail.point is not None else point
            trail.seen, trail.point = seen, point
            found = self._aimed(group, matrix) if part == "aim" else self._swept(group, start, point)
            self._cross(visitor, trail, {zone.record: it for zone, *it in found if zone.record.awake})
        trail.step = self._world._steps
        if visitor.pressed and part != "head":
            # Of two that are as near, the inner one comes first.
            nearest = sorted(trail.inside, key=lambda r: (trail.inside[r], -r.number))
            for button in sorted(visitor.pressed):
                for record in nearest:
                    if record in trail.inside:
                        self._tell(record, "on_press", visitor, button)

    def _is_recent(self, trail: _Trail) -> bool:
        return trail.step == self._world._steps - 1

    def _cross(self, visitor: Visitor, trail: _Trail, found: dict[Record, list[float]]) -> None:
        """`found` has the shares of the movement between which it was inside, and the distance."""
        changes = [(0.0, False, r.number, r) for r in trail.inside if r not in found]
        for record, (first, last, distance) in found.items():
            was = record in trail.inside
            if not was and (first > 0 or last == 1):
                changes.append((first, first < last, record.number, record))
                was = True
            elif was:
                trail.inside[record] = distance
            if was and last < 1:
                changes.append((last, first == last, record.number, record))
        for _, _, _, record in sorted(changes, key=lambda change: change[:3]):
            if record in trail.inside:
                del trail.inside[record]
                self._tell(record, "on_exit", visitor)
            elif record in found and record.zone and record.awake:
                trail.inside[record] = found[record][2]
                self._tell(record, "on_enter", visitor)

    def _swept(
        self, group: _Group, start: Array, end: Array
    ) -> Iterator[tuple[Zone, float, float, float]]:
        for zone in group.around(start, end) if group.zones else ():
            if span := self._span(zone, start, end):
                yield zone, *span, 0
        if group.shaped:
            for record, distance in sorted(group.touchables.near(end, group.margin), key=_far_first):
                if distance <= group.shaped[record].reach:
                    yield group.shaped[record], 0, 1, distance

    def _aimed(self, group: _Group, wand: Array) -> Iterator[tuple[Zone, float, float, float]]:
        start = wand[:3, 3]
        end = start + wand[:3, 1] * _HORIZON / max(float(np.linalg.norm(wand[:3, 1])), 1e-12)
        spans = ((zone, self._span(zone, start, end)) for zone in group.along(start, end))
        met = [(zone, span[0]) for zone, span in spans if span]
        if group.shaped:
            hits = sorted(group.touchables.along(start, end), key=_far_first)
            met += [(group.shaped[record], share) for record, share in hits]
        return ((zone, 0, 1, share * _HORIZON) for zone, share in met if share * _HORIZON <= zone.reach)

    def _span(self, zone: Zone, start: Array, end: Array) -> tuple[float, float] | None:
        if zone.volume is None:
            return 0, 1
        into = inverse(self._world._transforms.world[zone.record.row])
        a, b = transform_points(into, [start, end]).tolist()
        span = zone.volume.crossing(a, b)
        # Rounding must not make it leave a volume that it ends in.
        return (span[0] if span else 1, 1) if zone.volume.contains(b) else span

    def _tell(self, record: Record, hook: str, visitor: Visitor, *more: int) -> None:
        if hook in record.schema.hooks and record.zone:
            self._world._post.visitor = visitor
            self._world._tree.guard(record, getattr(record.node, hook), visitor, *more)


def _far_first(hit: tuple[Record, float]) -> float:
    """So that a node's nearest drawing has the last word."""
    return -hit[1]
