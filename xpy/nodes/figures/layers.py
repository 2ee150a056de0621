"""What an actor is doing, as plain values from which its pose at any time follows."""

import math
from typing import NamedTuple

import numpy as np

from xpy.motion.retarget import Take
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

    def time(self, clock: float) -> float:
        """Counting every lap."""
        time = self.at + (clock - self.since) * self.speed
        return time if self.loops else min(time, self.take.seconds)

    def travelled(self, clock: float) -> np.ndarray:
        route, frame = self.take.route, self.time(clock) * self.take.rate
        laps, frame = divmod(frame, len(route) - 1) if self.loops and route[1:].size else (0, frame)
        before = min(int(frame), len(route) - 1)
        step = route[min(before + 1, len(route) - 1)] - route[before]
        return np.asarray(
            self.carries * (laps * route[-1] + route[before] + step * (frame - before))
        )


class Journey(NamedTuple):
    """The actor is at `anchor + axes @ (its layers' travel + skid * skidded(...))`."""

    anchor: np.ndarray
    axes: np.ndarray
    skid: np.ndarray
    """By how much it was going faster than its clip when that began. This dies away."""
    began: float = 0
    fade: float = 0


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
        _, _, skid, began, fade = self.journey
        carried = (layer.travelled(clock) for layer in self.layers if layer.carries)
        return np.asarray(sum(carried, skid * skidded(np.array(clock - began), np.array(fade))))

    def velocity(self, clock: float) -> np.ndarray:
        moment = 1e-3
        return np.asarray((self.travelled(clock + moment) - self.travelled(clock)) / moment)


def eased(share: np.ndarray) -> np.ndarray:
    held = np.minimum(np.maximum(share, 0), 1)
    return np.asarray(held * held * (3 - 2 * held))


def skidded(seconds: np.ndarray, fade: np.ndarray) -> np.ndarray:
    """The integral of what is left of a fade."""
    share = np.minimum(seconds / np.maximum(fade, 1e-9), 1)
    return np.asarray(fade * share * (1 - share * share * (1 - share / 2)))
