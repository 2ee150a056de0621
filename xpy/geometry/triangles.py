"""Finds, among any number of triangles, those near a box and the first on a line."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from xpy.geometry.arrays import Array

_FEW, _FAN = 512, 32
# A flat box must have some thickness.
_SLACK = np.array([[-1e-6], [1e-6]])


class Triangles:
    """Neighbours are kept together, under boxes of boxes. Any soup will do, and none is split."""

    def __init__(self, corners: Array) -> None:
        self.corners = corners[_neighbourly(corners.mean(1))] if len(corners) > _FEW else corners
        """(n, 3, 3), in no particular order."""
        boxes = np.stack([self.corners.min(1), self.corners.max(1)], 1)
        self._levels = [boxes]
        while len(boxes) > _FEW:
            starts = np.arange(0, len(boxes), _FAN)
            ends = (
                np.minimum.reduceat(boxes[:, 0], starts),
                np.maximum.reduceat(boxes[:, 1], starts),
            )
            boxes = np.stack(ends, 1)
            self._levels.insert(0, boxes)
        self.bounds = np.array(
            [boxes[:, 0].min(0, initial=1e30), boxes[:, 1].max(0, initial=-1e30)]
        )

    def near(self, low: Array, high: Array) -> Array:
        """Those whose boxes overlap this one."""
        return self._where(lambda boxes: ((boxes[:, 0] <= high) & (low <= boxes[:, 1])).all(1))

    def first_hit(self, start: Array, end: Array) -> tuple[float, Array] | None:
        """The fraction of the way at which the line first meets one, and that one."""
        is_many = len(self._levels) > 1
        corners = self._where(lambda boxes: crossed(boxes, start, end)) if is_many else self.corners
        offsets, (x, y, z) = corners - start, end - start
        after = offsets[:, [1, 2, 0]]
        # The line is inside a triangle when it passes all three edges on the same side.
        sides = ((offsets @ np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])) * after).sum(2)
        total = sides.sum(1, keepdims=True)
        # Without some slack, rounding lets a line through a corner miss every triangle around it.
        is_met = (sides * np.sign(total) >= -1e-9 * abs(total)).all(1) & (total[:, 0] != 0)
        met = np.flatnonzero(is_met)
        weights = sides[met][:, [1, 2, 0]] / total[met]
        fractions = (weights * (offsets[met] @ (x, y, z))).sum(1) / max(
            x * x + y * y + z * z, 1e-300
        )
        fractions[(fractions < 0) | (fractions > 1)] = 2
        if not len(met) or fractions.min() > 1:
            return None
        return float(fractions.min()), corners[met[fractions.argmin()]]

    def _where(self, passes: Callable[[Array], ArrayLike]) -> Array:
        chosen = np.flatnonzero(passes(self._levels[0]))
        for boxes in self._levels[1:]:
            chosen = (chosen[:, None] * _FAN + np.arange(_FAN)).ravel()
            chosen = chosen[chosen < len(boxes)]
            chosen = chosen[np.asarray(passes(boxes[chosen]))]
        return np.asarray(self.corners[chosen])


def crossed(boxes: Array, start: Array, end: Array) -> Array:
    """Which of (n, 2, 3) upright boxes the line passes through."""
    way = end - start
    shares = (boxes + _SLACK - start) / np.where(abs(way) < 1e-12, 1e-12, way)
    first, last = shares.min(1).max(1), shares.max(1).min(1)
    return np.asarray((first <= last) & (first <= 1) & (last >= 0))


def _neighbourly(points: Array) -> Array:
    """Their order along a Morton curve."""
    low, size = points.min(0), max(float(np.ptp(points, axis=0).max()), 1e-30)
    cells = ((points - low) / size * 1023).astype(np.int32)
    for shift, mask in ((16, 0x30000FF), (8, 0x300F00F), (4, 0x30C30C3), (2, 0x9249249)):
        cells = (cells | cells << shift) & mask
    return np.argsort(cells @ np.array([1, 2, 4], np.int32), kind="stable")
