"""A chain of hinges, and the search for angles that bring its tip to a target."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from xpy.geometry.arrays import Array
from xpy.motion.limits import middles
from xpy.motion.quaternions import cross

# As parts of the chain's length.
_CLOSE = 1e-6
_WORTH_A_JUMP = 2e-3

_CAUGHT = 0.04
_STEPS = 40
_SEEDS = 12
_LONGEST_STEP = 0.5


_Aim: TypeAlias = Literal["tip", "pivot", "facing"]


class Goal(NamedTuple):
    target: Array
    facing: Array | None
    """The rotation that the tip should have, if it can."""
    home: Array
    """The angles before any change."""
    least: Array
    most: Array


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
        self._each, self._eye = np.arange(len(self._axes)), np.eye(len(self._axes))
        self._is_last = self._each >= len(self._axes) - len(links[-1][3])
        self._tip = tip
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

    def solve(self, goal: Goal, start: Array | None) -> tuple[Array, float]:
        """The angles, and how far they miss. With no `start`, if it sticks it tries other bends."""
        begun = (goal.home if start is None else start).clip(goal.least, goal.most)
        angles, miss = self._descended(begun, goal)
        beyond = max(0.0, math.dist(goal.target, self._fixed[0, :3, 3]) / self._length - 1)
        low, high = np.maximum(goal.least, begun - math.pi), np.minimum(goal.most, begun + math.pi)
        # A limb that is straight cannot tell which way to bend, so even a warm start gets a nudge.
        seeds = [begun + 0.02 * ((low + high) / 2 - begun)]
        if start is None and miss > beyond + _WORTH_A_JUMP:
            seeds += list(low + (high - low) * np.random.default_rng(0).random((_SEEDS, len(low))))
        for seed in seeds:
            if miss <= beyond + _WORTH_A_JUMP / 20:
                break
            other, other_miss = self._descended(
                np.where(self._is_last & (not self._tip.any()), begun, seed), goal
            )
            if other_miss < max(miss - _WORTH_A_JUMP, _CLOSE):
                angles, miss = other, other_miss
        return angles, miss * self._length

    def freed(self, goal: Goal, angles: Array, miss: float) -> tuple[Array, float]:
        """The same answer, unless it is badly caught on a limit that a fresh start avoids."""
        for seed in (goal.home, middles(np.column_stack([goal.least, goal.most]))):
            if miss > _CAUGHT * self._length:
                other, other_miss = self._descended(seed.clip(goal.least, goal.most), goal)
                if other_miss * self._length < miss - _CAUGHT * self._length:
                    angles, miss = other, other_miss * self._length
        return angles, miss

    def _descended(self, angles: Array, goal: Goal) -> tuple[Array, float]:
        """Only the last link serves the facing, or the whole limb would writhe to help it."""

        def holding(held: Array) -> Goal:
            least, most = (np.where(held, angles, each) for each in (goal.least, goal.most))
            return goal._replace(least=least, most=most)

        if goal.facing is not None:
            angles = self._searched(angles, holding(self._is_last), "pivot")[0]
            angles = self._searched(angles, holding(~self._is_last), "facing")[0]
        return self._searched(angles, goal, "tip")

    def _searched(self, angles: Array, goal: Goal, aim: _Aim) -> tuple[Array, float]:
        """Levenberg-Marquardt, with each hinge that is pressed against a bound taken out."""
        error, slopes = self._errors(angles, goal, aim)
        cost, damping = math.sqrt(error @ error), 1e-3
        for _ in range(_STEPS):
            if cost < _CLOSE:
                break
            pull = slopes @ error
            is_free = ((angles > goal.least) | (pull > 0)) & ((angles < goal.most) | (pull < 0))
            free = slopes * is_free[:, None]
            step = np.linalg.solve(free @ free.T + damping * self._eye, pull * is_free)
            step *= min(1, _LONGEST_STEP / max(abs(step).max(), 1e-30))
            trial = np.minimum(np.maximum(angles + step, goal.least), goal.most)
            trial_error, trial_slopes = self._errors(trial, goal, aim)
            gain = cost - math.sqrt(trial_error @ trial_error)
            if gain > 0:
                angles, error, slopes, cost = trial, trial_error, trial_slopes, cost - gain
            if abs(gain) < 1e-4 * min(cost, 0.1):
                break
            damping = max(damping / 3, 1e-7) if gain > 0 else damping * 8
        return angles, cost

    def _errors(self, angles: Array, goal: Goal, aim: _Aim) -> tuple[Array, Array]:
        """What is left to do, and how turning each hinge does it."""
        tip, turn, pivots, axes = self.placed(angles)
        target = goal.target
        if goal.facing is not None and aim == "facing":
            return cross(turn.T, goal.facing.T).sum(0) / 2, axes
        if goal.facing is not None and aim == "pivot":
            tip, target = tip - turn @ self._tip, target - goal.facing @ self._tip
        return (target - tip) / self._length, cross(axes, tip - pivots) / self._length


def _matrix(rotation: Array, translation: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, translation
    return matrix
