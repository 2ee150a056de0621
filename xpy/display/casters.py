"""Sorts what casts shadows into what stands still and what has changed lately."""

from collections import defaultdict
from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from xpy.assets.model import Part
from xpy.display.outlines import LEAST_OPACITY, Outline
from xpy.display.poses import pose_of
from xpy.geometry.arrays import Array, new_key
from xpy.world.frame import Drawings

MOST_TRIANGLES = 500_000

# A caster that has rested for a few updates is cast again whenever another moves. It joins the
# still ones once that could have cost this many triangles, about what mending their tree does.
_RESTING_UPDATES, _DEAREST_REST = 3, 20_000
# So many triangles that appear at once are scenery, and casting them twice would be felt.
_SCENERY = 20_000
_NONE: Array = np.zeros((0, 3, 3))


@dataclass(slots=True, eq=False)
class _Caster:
    """One part of the model in one row."""

    row: int
    outline: Outline
    born: int
    start: int = -1
    """Where its triangles are among the still ones, if they are."""


class Casters:
    """`still` and `lively` hold triangles in the world. Gaps among the still ones are NaN."""

    def __init__(self) -> None:
        self.count = 0
        """Of triangles. Past the most, both lists are left empty."""
        self.still = self.lively = _NONE
        self.still_revision = self.lively_revision = new_key()
        self.mended: tuple[int, Array] = 0, _NONE
        """The revision of `still` before this one, and the triangles that came or went since."""
        self._outlines: WeakValueDictionary[Part, Outline] = WeakValueDictionary()
        self._rows: dict[int, dict[Part, _Caster]] = {}
        self._lively: dict[_Caster, None] = {}
        self._listed: list[_Caster] = []
        self._columns: Array = np.zeros((4, 0), np.int64)
        self._groups: list[tuple[Outline, list[int]]] = []
        self._pool, self._gaps = _NONE, 0
        self._last: Drawings | None = None
        self._kinds: Array = np.zeros(0, np.int64)
        self._stirred: Array = np.zeros((2, 0), np.int64)
        """The update in which each row last moved, and in which it last moved or changed pose."""
        self._has_still: Array = np.zeros(0, bool)
        self._now = self._rent = 0
        self._changed: list[Array] = []
        self._regroup = False

    def update(self, drawings: Drawings) -> None:
        self._now += 1
        was_heavy, come = self.count > MOST_TRIANGLES, []
        if self._last is None or self._last.revisions != drawings.revisions:
            come = self._follow(drawings)
        self._last = drawings
        if self.count > MOST_TRIANGLES:
            if not was_heavy:
                for row in self._rows:
                    self._unsettle(row, posed_only=False)
                self._changed.clear()
                self.still = self.lively = self._pool = _NONE
                self.still_revision = self.lively_revision = new_key()
                self._gaps, self.mended = 0, (0, _NONE)
            return
        if self._now == 1 or was_heavy or sum(len(c.outline.faces) for c in come) > _SCENERY:
            self._settle(list(self._lively) if was_heavy else come, drawings)
        elif resting := self._resting():
            self._settle(resting, drawings)
        if self._changed:
            self.mended = self.still_revision, np.concatenate(self._changed)
            self.still_revision = new_key()
            self._changed.clear()
        self._place_lively(drawings)

    def _follow(self, drawings: Drawings) -> list[_Caster]:
        """Gives the casters of rows that had none."""
        size = max(len(drawings.model), len(self._kinds))
        if more := size - len(self._kinds):
            self._kinds, self._has_still = (
                np.pad(a, (0, more)) for a in (self._kinds, self._has_still)
            )
            self._stirred = np.pad(self._stirred, ((0, 0), (0, more)))
        kinds = np.zeros(size, np.int64)
        casts = drawings.visible & (drawings.color[:, 3] >= LEAST_OPACITY)
        kinds[: len(casts)] = drawings.model * casts
        if last := self._last:
            if last.revisions.matrix != drawings.revisions.matrix:
                both = min(len(last.matrix), len(drawings.matrix))
                moved = np.flatnonzero(
                    (last.matrix[:both] != drawings.matrix[:both]).any(axis=(1, 2))
                )
                self._stirred[:, moved] = self._now
                for row in moved[self._has_still[moved]].tolist():
                    self._unsettle(row, posed_only=False)
            for row in last.poses.keys() | drawings.poses.keys():
                if last.poses.get(row) is not drawings.poses.get(row):
                    self._stirred[1, row] = self._now
                    self._unsettle(row, posed_only=True)
        come: list[_Caster] = []
        for row in np.flatnonzero(kinds != self._kinds).tolist():
            self._remake(row, drawings.models[int(kinds[row])].parts if kinds[row] else ())
            come += () if self._kinds[row] else self._rows.get(row, {}).values()
        self._kinds = kinds
        return come

    def _remake(self, row: int, parts: tuple[Part, ...]) -> None:
        """The parts that a new model shares with the old stay as they are."""
        # Another model may have another rest pose.
        self._unsettle(row, posed_only=True)
        self._stirred[1, row] = self._now
        old, new = self._rows.pop(row, {}), {}
        for part in dict.fromkeys(parts):
            if caster := old.pop(part, None):
                new[part] = caster
                continue
            outline = self._outlines.get(part) or self._outlines.setdefault(part, Outline(part))
            if len(outline.faces):
                new[part] = _Caster(row, outline, self._now)
                self._lively[new[part]] = None
                self.count += len(outline.faces)
                self._regroup = True
        for caster in old.values():
            self._lift(caster)
            del self._lively[caster]
            self.count -= len(caster.outline.faces)
            self._regroup = True
        if new:
            self._rows[row] = new

    def _unsettle(self, row: int, posed_only: bool) -> None:
        for caster in self._rows.get(row, {}).values() if self._has_still[row] else ():
            if caster.outline.posable or not posed_only:
                self._lift(caster)
        self._has_still[row] &= posed_only

    def _lift(self, caster: _Caster) -> None:
        if caster.start >= 0:
            triangles = self.still[caster.start :][: len(caster.outline.faces)]
            self._changed.append(triangles.copy())
            triangles[:] = np.nan
            self._gaps += len(triangles)
            caster.start, self._lively[caster], self._regroup = -1, None, True

    def _resting(self) -> list[_Caster]:
        rest = self._rests()
        (resting,) = np.nonzero(rest >= _RESTING_UPDATES)
        # Even the smallest settle in the end, which spares the shader a tree.
        self._rent += max(int(self._columns[3, resting].sum()), 50) if len(resting) else 0
        if self._rent < _DEAREST_REST:
            return []
        self._rent = 0
        return [self._listed[index] for index in resting.tolist()]

    def _rests(self) -> Array:
        """For how many updates each lively caster has been as it is."""
        if self._regroup:
            self._listed = list(self._lively)
            facts = [(c.row, c.outline.posable, c.born, len(c.outline.faces)) for c in self._listed]
            self._columns = np.array(facts, np.int64).reshape(-1, 4).T
        rows, posable, born, _ = self._columns
        return np.asarray(self._now - np.maximum(born, self._stirred[posable, rows]))

    def _settle(self, casters: list[_Caster], drawings: Drawings) -> None:
        wanted = sum(len(caster.outline.faces) for caster in casters)
        if len(self.still) + wanted > len(self._pool):
            self._compact(wanted)
        end = first = len(self.still)
        for outline, group in _by_outline(casters):
            triangles = _placed(outline, [caster.row for caster in group], drawings)
            self._pool[end : end + len(triangles)] = triangles
            for caster in group:
                caster.start, end = end, end + len(outline.faces)
                self._has_still[caster.row] = self._regroup = True
                del self._lively[caster]
        self.still = self._pool[:end]
        self._changed.append(self.still[first:])

    def _compact(self, wanted: int) -> None:
        pool, end = np.empty(((len(self.still) - self._gaps + wanted) * 3 // 2, 3, 3)), 0
        for casters in self._rows.values():
            for caster in casters.values():
                if caster.start >= 0:
                    count = len(caster.outline.faces)
                    pool[end : end + count] = self.still[caster.start : caster.start + count]
                    caster.start, end = end, end + count
        self._pool, self.still, self._gaps = pool, pool[:end], 0

    def _place_lively(self, drawings: Drawings) -> None:
        rests = self._rests()
        if self._regroup:
            groups = _by_outline(self._listed)
            self._groups = [(outline, [c.row for c in group]) for outline, group in groups]
        if self._regroup or not rests.all():
            placed = (_placed(outline, rows, drawings) for outline, rows in self._groups)
            self.lively, self.lively_revision = np.concatenate([_NONE, *placed]), new_key()
        self._regroup = False


def _by_outline(casters: list[_Caster]) -> list[tuple[Outline, list[_Caster]]]:
    groups = defaultdict(list)
    for caster in casters:
        groups[caster.outline].append(caster)
    return list(groups.items())


def _placed(outline: Outline, rows: list[int], drawings: Drawings) -> Array:
    if not outline.posable:
        return outline.placed(drawings.matrix[rows])
    each = [outline.placed(drawings.matrix[[row]], pose_of(drawings, row)) for row in rows]
    return np.concatenate(each)
