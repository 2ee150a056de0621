"""Skeletons and clips as arrays, so that a pose takes a fixed number of numpy calls.

Everything that a clip can change is a row of four numbers in one array, the *state*. Bone `b`
has its translation, rotation (w, x, y, z) and scale in rows 3b, 3b + 1 and 3b + 2. After the
bones, each morph target has a row that begins with its weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.matrices import IDENTITY, compose
from xpy.geometry.rotations import from_quaternion, slerp


class Outline(NamedTuple):
    """The file's own tree of objects, parents first, for posing its joints by name."""

    names: Sequence[str]
    parents: Sequence[int]
    """-1 for none."""
    places: Array
    """(N, 3), at rest."""
    followed: Sequence[int]
    """The object that each joint follows."""


@dataclass(frozen=True, eq=False)
class Skeleton:
    parents: Array
    """(B,) the parent of each bone; -1 for none."""
    offsets: Array
    """(B, 4, 4) the part of each bone's place in its parent that no clip changes."""
    rest: Array
    """(3B + M, 4) the state when no clip plays."""
    bones: Array
    """(J,) the bone that each joint follows."""
    binds: Array
    """(J, 4, 4) from the mesh to each joint's bone."""
    outline: Outline

    def joints(self, state: Array) -> Array:
        translate, rotate, scale = state[: 3 * len(self.parents)].reshape(-1, 3, 4).swapaxes(0, 1)
        local = self.offsets @ compose(translate[:, :3], from_quaternion(rotate), scale[:, :3])
        placed = np.concatenate([local, IDENTITY[None]])
        for ancestors in self._leaps:
            placed = placed[ancestors] @ placed
        return np.asarray(placed[self.bones] @ self.binds)

    def morphs(self, state: Array) -> Array:
        return state[3 * len(self.parents) :, 0]

    def turned(self, turn: Array) -> "Skeleton":
        """The skeleton for the same meshes after the 4x4 rotation `turn`."""
        offsets = np.where((self.parents < 0)[:, None, None], turn @ self.offsets, self.offsets)
        outline = self.outline._replace(places=self.outline.places @ turn[:3, :3].T)
        return replace(self, offsets=offsets, binds=self.binds @ turn.T, outline=outline)

    @cached_property
    def _leaps(self) -> list[Array]:
        """The ancestors 1, 2, 4, ... generations up, so that a chain of n takes log n products."""
        leaps = []
        ancestors = np.append(self.parents, -1)
        while ancestors.max() >= 0:
            leaps.append(ancestors)
            ancestors = ancestors[ancestors]
        return leaps


@dataclass(frozen=True, eq=False)
class Channel:
    """How one row of the state changes."""

    row: int
    times: Array
    """(K,) seconds, in order."""
    values: Array
    """(K, 4); for a cubic, (K, 3, 4): the slope in, the value and the slope out."""
    blend: Literal["step", "linear", "spherical", "cubic"]


class Clip:
    """One animation. The keys of all its channels lie end to end and are searched at once."""

    def __init__(self, channels: Sequence[Channel]) -> None:
        counts = np.array([len(channel.times) for channel in channels])
        blends = np.array([channel.blend for channel in channels])
        self._rows = np.array([channel.row for channel in channels])
        self._last = counts.cumsum() - 1
        self._first = self._last - counts + 1
        self._times = np.concatenate([channel.times for channel in channels], dtype=float)
        # Complex numbers sort by their real part first: by channel, then by time.
        self._numbers = np.arange(len(channels))
        self._keys = self._numbers.repeat(counts) + 1j * self._times
        self._values = np.concatenate(
            [c.values[:, 1] if c.blend == "cubic" else c.values for c in channels], dtype=np.float32
        )
        self._moves = blends != "step"
        self._spherical = np.flatnonzero(blends == "spherical")
        self._cubic = np.flatnonzero(blends == "cubic")
        self._slopes = np.zeros((len(self._times) if len(self._cubic) else 0, 2, 4), np.float32)
        for i in self._cubic.tolist():
            self._slopes[self._first[i] : self._last[i] + 1] = channels[i].values[:, ::2]
        self.seconds = max(float(self._times.max()), 0.0)

    def state(self, rest: Array, seconds: float) -> Array:
        now = min(seconds, self.seconds) if seconds > 0 else 0.0
        found = self._keys.searchsorted(self._numbers + 1j * now, "right") - 1
        before = np.maximum(found, self._first)
        after = np.minimum(found + 1, self._last)
        span = self._times[after] - self._times[before]
        share = (now - self._times[before]) / np.where(span > 0, span, np.inf) * self._moves
        start, end = self._values[before], self._values[after]
        values = start + (end - start) * share[:, None]
        if len(i := self._spherical):
            values[i] = slerp(start[i], end[i], share[i])
        if len(i := self._cubic):
            t = share[i, None]
            slopes = (1 - t) * self._slopes[before[i], 1] - t * self._slopes[after[i], 0]
            values[i] = start[i] + (end[i] - start[i]) * t * t * (3 - 2 * t)
            values[i] += span[i, None] * t * (1 - t) * slopes
        state = rest.copy()
        state[self._rows] = values
        return state
