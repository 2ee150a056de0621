"""What an actor is doing, as plain values from which its pose at any time follows."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xpy.motion.retarget import Rig, Take
from xpy.nodes.figures.figure import Bend, Figure


class Layer(NamedTuple):
    """A take that is laid over those below it. Times are on the actor's clock."""

    take: Take
    branch: tuple[int, ...] | None = None
    """The joints that it moves, if not all."""
    at: float = 0
    """How far into the take it is at the time `since`."""
    since: float = 0
    speed: float = 0
    loops: bool = False
    began: float = -math.inf
    ends: float = math.inf
    fade: float = 0
    """It comes in over this long after it began, and goes out over as long before it ends."""
    weight: float = 1
    carries: float = 0
    """How much of its route the actor travels."""
    veer: float = 0
    """The radians by which each lap sets out to the left of the last."""

    def time(self, clock: float) -> float:
        """Counting every lap."""
        time = self.at + (clock - self.since) * self.speed
        return time if self.loops else min(time, self.take.seconds)

    def travelled(self, clock: float) -> np.ndarray:
        """A place and a heading, as in its route."""
        route, frame = self.take.route, self.time(clock) * self.take.rate
        laps, frame = divmod(frame, len(route) - 1) if self.loops and route[1:].size else (0, frame)
        before = min(int(frame), len(route) - 1)
        step = route[min(before + 1, len(route) - 1)] - route[before]
        part = route[before] + step * (frame - before)
        return np.asarray(self.carries * lapped(self.take.rig, route[-1], part, laps, self.veer))


class Journey(NamedTuple):
    """The actor is at `anchor + axes @ (its layers' travel + skid * skidded(...))`."""

    anchor: np.ndarray
    axes: np.ndarray
    """From the rig to the actor's parent, once it has turned by `heading`."""
    skid: np.ndarray
    """By how much it was going faster than its clip when that began. This dies away."""
    began: float = 0
    fade: float = 0
    heading: float = 0
    """The radians that it had turned before its layers' laps."""


STANDING = Journey(np.zeros(3), np.eye(3), np.zeros(3))


class Playing(NamedTuple):
    figure: Figure
    layers: tuple[Layer, ...]
    journey: Journey
    bends: dict[int, Bend]

    def offset(self, clock: float) -> np.ndarray:
        journey = self.journey
        return np.asarray(journey.anchor + journey.axes @ self.travelled(clock))

    def travelled(self, clock: float) -> np.ndarray:
        _, _, skid, began, fade, _ = self.journey
        slid = skid * skidded(np.array(clock - began), np.array(fade))
        return np.asarray(carried(self.layers, clock)[:3] + slid)

    def heading(self, clock: float) -> float:
        return float(self.journey.heading + carried(self.layers, clock)[3])

    def turn(self, clock: float) -> np.ndarray:
        """That heading, in the actor's parent."""
        if not (heading := self.heading(clock)):
            return np.eye(3)
        axes = self.journey.axes
        return np.asarray(axes @ self.figure.rig.yaw(heading) @ np.linalg.pinv(axes))

    def velocity(self, clock: float) -> np.ndarray:
        moment = 1e-3
        return np.asarray((self.travelled(clock + moment) - self.travelled(clock)) / moment)


def carried(layers: Iterable[Layer], clock: float) -> np.ndarray:
    """The place and heading that they come to together."""
    return sum((layer.travelled(clock) for layer in layers if layer.carries), np.zeros(4))


def lapped(
    rig: Rig, lap: np.ndarray, part: np.ndarray, laps: ArrayLike, veer: ArrayLike
) -> np.ndarray:
    """(..., 4): the place and heading after so many laps and part of another."""
    laps, veer = np.asarray(laps), np.asarray(veer)
    total = laps[..., None] * lap + part
    if veer.any():
        # The laps are equal chords of a circle, so their sum is one longer chord.
        cycles = veer / math.tau - np.round(veer / math.tau)
        chord = laps * np.sinc(laps * cycles) / np.sinc(cycles)
        whole = rig.yaw((laps - 1) * cycles * math.pi) @ (chord[..., None] * lap)[..., :3, None]
        total[..., :3] = (whole + rig.yaw(laps * veer) @ part[..., :3, None])[..., 0]
    return np.asarray(total)


def eased(share: np.ndarray) -> np.ndarray:
    held = np.minimum(np.maximum(share, 0), 1)
    return np.asarray(held * held * (3 - 2 * held))


def skidded(seconds: np.ndarray, fade: np.ndarray) -> np.ndarray:
    """The integral of what is left of a fade."""
    share = np.minimum(seconds / np.maximum(fade, 1e-9), 1)
    return np.asarray(fade * share * (1 - share * share * (1 - share / 2)))
