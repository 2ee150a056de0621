"""A chain of hinges, and the search for angles that bring its tip to a target."""

import math
from collections.abc import Sequence

import numpy as np

from xpy.geometry.arrays import Array
from xpy.motion.quaternions import cross

# As parts of the chain's length.
_CLOSE = 1e-6
_WORTH_A_JUMP = 2e-3
_FACING = 0.2
_STEPS = 40
_SEEDS = 12
_LONGEST_STEP = 0.5


class Linkage:
    """Angles are radians. A link is an offset, a fixed turn, its hinges' axes, and a fixed turn."""

    def __init__(
        self, above: Array, links: Sequence[tuple[Array, Array, Array, list[int]]], tip: Array
    ) -> None:
        fixed, pending = [], _matrix(above, np.zeros(3))
        for offset, before, after, axes in links:
            pending = pending @ _matrix(before, offset)
            for _ in axes:
                fixed.append(pending)
                pending = np.eye(4)
            pending = pending @ _matrix(after, np.zeros(3))
        self._fixed, self._last = np.array(fixed), pending @ _matrix(np.eye(3), tip)
        self._axes = np.array([axis for *_, axes in links for axis in axes])
        self._each = np.arange(len(self._axes))
        offsets = [*self._fixed[1:, :3, 3], self._last[:3, 3]]
        self._length = float(np.linalg.norm(offsets, axis=1).sum()) or 1.0

    def placed(self, angles: Array) -> tuple[Array, Array, Array, Array]:
        """The tip's position and rotation, and each hinge's position and axis."""
        each, axes = self._each, self._axes
        u, v = self._fixed[each, :, (axes + 1) % 3], self._fixed[each, :, (axes + 2) % 3]
        sines, cosines = np.sin(angles)[:, None], np.cos(angles)[:, None]
        frames = self._fixed.copy()
        frames[each, :, (axes + 1) % 3] = u * cosines + v * sines
        frames[each, :, (axes + 2) % 3] = v * cosines - u * sines
        # A running product, by doubling.
        step = 1
        while step < len(frames):
            frames[step:] = frames[:-step] @ frames[step:]
            step *= 2
        tip = frames[-1] @ self._last
        return tip[:3, 3], tip[:3, :3], frames[:, :3, 3], frames[each, :3, axes]

    def solve(
        self, start: Array, bounds: Array, target: Array, facing: Array | None, is_cold: bool
    ) -> tuple[Array, float]:
        """The angles, and how far they miss. A cold start that sticks tries other bends."""
        least, most = bounds.T
        start = start.clip(least, most)
        angles, miss = self._descended(start, least, most, target, facing)
        beyond = max(0.0, math.dist(target, self._fixed[0, :3, 3]) - self._length)
        low, high = np.maximum(least, start - math.pi), np.minimum(most, start + math.pi)
        # A limb that is straight cannot tell which way to bend, so even a warm start gets a nudge.
        seeds = [start + 0.2 * ((low + high) / 2 - start)]
        if is_cold and miss > beyond + _WORTH_A_JUMP * self._length:
            seeds += list(low + (high - low) * _spread(len(start)))
        for seed in seeds:
            if miss <= beyond + _WORTH_A_JUMP * self._length / 20:
                break
            other, other_miss = self._descended(
                self._idle_as(start, seed), least, most, target, facing
            )
            if other_miss < max(miss - _WORTH_A_JUMP * self._length, _CLOSE * self._length):
                angles, miss = other, other_miss
        return angles, miss

    def _idle_as(self, start: Array, seed: Array) -> Array:
        """Hinges at the very tip do not move it, so a seed must not disturb them."""
        tip, _, pivots, _ = self.placed(seed)
        return np.where(np.linalg.norm(tip - pivots, axis=1) < _CLOSE * self._length, start, seed)

    def _descended(
        self, angles: Array, least: Array, most: Array, target: Array, facing: Array | None
    ) -> tuple[Array, float]:
        """Levenberg-Marquardt, with each hinge that is pressed against a bound taken out."""
        if facing is not None:
            angles = self._searched(angles, least, most, target, facing)[0]
        angles, error = self._searched(angles, least, most, target, None)
        return angles, error * self._length

    def _searched(
        self, angles: Array, least: Array, most: Array, target: Array, facing: Array | None
    ) -> tuple[Array, float]:
        error, slopes = self._errors(angles, target, facing)
        cost, damping = math.sqrt(error @ error), 1e-3
        for _ in range(_STEPS):
            if cost < _CLOSE:
                break
            pull = slopes @ error
            free = (
                slopes * (((angles > least) | (pull > 0)) & ((angles < most) | (pull < 0)))[:, None]
            )
            step = free @ np.linalg.solve(free.T @ free + damping * np.eye(len(error)), error)
            step *= min(1, _LONGEST_STEP / max(abs(step).max(), 1e-30))
            trial = np.minimum(np.maximum(angles + step, least), most)
            trial_error, trial_slopes = self._errors(trial, target, facing)
            gain = cost - math.sqrt(trial_error @ trial_error)
            if gain > 0:
                angles, error, slopes, cost = trial, trial_error, trial_slopes, cost - gain
            if abs(gain) < 1e-4 * min(cost, 0.1):
                break
            damping = max(damping / 3, 1e-7) if gain > 0 else damping * 8
        return angles, cost

    def _errors(self, angles: Array, target: Array, facing: Array | None) -> tuple[Array, Array]:
        """What is left to do, and how turning each hinge does it."""
        tip, turn, pivots, axes = self.placed(angles)
        error, slopes = (target - tip) / self._length, cross(axes, tip - pivots) / self._length
        if facing is None:
            return error, slopes
        twist = cross(turn.T, facing.T).sum(0) / 2
        return np.concatenate([error, _FACING * twist]), np.hstack([slopes, _FACING * axes])


def _matrix(rotation: Array, translation: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, translation
    return matrix


def _spread(size: int) -> Array:
    """The same well-scattered points of the unit cube each time."""
    return np.random.default_rng(0).random((_SEEDS, size))
