"""Sums on one pose at a time, in plain Python: numpy is slow over so few numbers."""

import math
from typing import TypeAlias

from xpy.world.inputs import Sample

Quaternion: TypeAlias = tuple[float, float, float, float]

NOWHERE = Sample((0, 0, 0))
_SPEED_CUTOFF = 1.0


def chain(outer: Sample, inner: Sample) -> Sample:
    """`inner` is given in the frame of `outer`, whose turn is of unit length."""
    (px, py, pz), (w, x, y, z) = outer
    (vx, vy, vz), (a, b, c, d) = inner
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    position = (
        px + vx + w * tx + y * tz - z * ty,
        py + vy + w * ty + z * tx - x * tz,
        pz + vz + w * tz + x * ty - y * tx,
    )
    turn = (
        w * a - x * b - y * c - z * d,
        w * b + x * a + y * d - z * c,
        w * c - x * d + y * a + z * b,
        w * d + x * c - y * b + z * a,
    )
    return Sample(position, turn)


def unit(w: float, x: float, y: float, z: float) -> Quaternion:
    length = math.hypot(w, x, y, z)
    return w / length, x / length, y / length, z / length


class OneEuro:
    """The filter of Casiez, Roussel and Vogel: its cutoff rises with speed, so that it lags little.

    `cutoff` is in hertz at rest, and `gain` adds hertz for each metre or radian a second.
    """

    def __init__(self, cutoff: float, gain: float) -> None:
        self._cutoff, self._gain = cutoff, gain
        self._last: tuple[float, Sample, Sample] | None = None
        self._speeds = [0.0] * 7

    def forget(self) -> None:
        self._last, self._speeds = None, [0.0] * 7

    def __call__(self, sample: Sample, now: float) -> Sample:
        if self._last is None:
            self._last = now, sample, sample
        then, before, shown = self._last
        if (dt := now - then) <= 0:
            return shown
        turn = sample.orientation
        # q and -q are one turn, and a tracker may give either.
        if sum(a * b for a, b in zip(turn, shown.orientation, strict=True)) < 0:
            sample = Sample(sample.position, (-turn[0], -turn[1], -turn[2], -turn[3]))
        new, old, held = ((*each.position, *each.orientation) for each in (sample, before, shown))
        share = _share(_SPEED_CUTOFF, dt)
        speeds = self._speeds = [
            speed + share * ((a - b) / dt - speed)
            for speed, a, b in zip(self._speeds, new, old, strict=True)
        ]
        moving = _share(self._cutoff + self._gain * math.hypot(*speeds[:3]), dt)
        turning = _share(self._cutoff + self._gain * 2 * math.hypot(*speeds[3:]), dt)
        x, y, z = (held[i] + moving * (new[i] - held[i]) for i in range(3))
        shown = Sample(
            (x, y, z), unit(*(held[i] + turning * (new[i] - held[i]) for i in range(3, 7)))
        )
        self._last = now, sample, shown
        return shown


def _share(cutoff: float, dt: float) -> float:
    # The exact form, since the loop asks at uneven times.
    return -math.expm1(-math.tau * cutoff * dt)
