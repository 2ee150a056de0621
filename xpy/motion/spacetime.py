"""Fits a run of frames to their markers all at once, preferring the least acceleration.

That is what carries a joint through a gap, whether it lacks one marker or all of them.
"""

from itertools import pairwise

import numpy as np

from xpy.geometry.arrays import Array
from xpy.motion.fitting import Rig
from xpy.motion.kinematics import Pose

# What a body's joints usually do: radians a second squared, seconds for which a speed lasts,
# and seconds for which a joint that no marker decides stays away from rest.
_ACCELERATION = 60.0
_MEMORY = 0.25
_HOMING = 0.5
# As parts of the figure's height.
_LEAST_NOISE = 2e-5
_LEAST_CUT = 0.03
_PASSES = 5
_WINDOW_BYTES = 2**27


def smoothed(rig: Rig, pose: Pose, seen: Array, rate: float) -> Pose:
    """In windows that overlap, so that memory does not grow with the motion's length."""
    turns, slides = pose.quaternions.copy(), pose.translations.copy()
    size = max(18, _WINDOW_BYTES // (8 * len(rig) * max(2 * len(rig), 3 * seen.shape[1])))
    noise, margin = _noise(rig, pose, seen), size // 6
    for first, stop in pairwise([0, *_cuts(seen), len(seen)]):
        for start in range(first, max(stop - 2 * margin, first + 1), size - 2 * margin):
            window = slice(start, min(start + size, stop))
            problem = _Window(rig, seen[window], min(max(rate, 1), 1000), noise)
            fit = problem.fitted(Pose(turns[window], slides[window]))
            kept = slice(margin if start > first else 0, None)
            turns[window][kept], slides[window][kept] = (each[kept] for each in fit)
    return Pose(turns, slides)


def _cuts(seen: Array) -> list[int]:
    """Frames at which many markers leap at once, as after a T-pose put in front of a capture."""
    steps = np.nan_to_num(np.linalg.norm(np.diff(seen, axis=0), axis=-1))
    leaps = np.percentile(steps, 70, axis=1) if len(steps) else np.empty(0)
    around = np.pad(leaps, 1)
    usual = np.maximum(np.maximum(around[:-2], around[2:]), np.median(around))
    return [int(step) + 1 for step in np.flatnonzero(leaps > np.maximum(5 * usual, _LEAST_CUT))]


def _noise(rig: Rig, pose: Pose, seen: Array) -> float:
    """How far off a marker's coordinate usually is, going by its jitter and by the fit."""
    sample = slice(0, None, max(1, len(seen) // 12))
    some = zip(pose.quaternions[sample], pose.translations[sample], seen[sample], strict=True)
    misses = [rig.refined(Pose(q[None], t[None]), goals)[1] for q, t, goals in some]
    spare = max(1 - len(rig) / seen[0].size, 0.1)
    jitters = abs(np.diff(seen, 4, 0))
    jitters = jitters[~np.isnan(jitters)]
    jitter = np.median(jitters) / 0.6745 / np.sqrt(70) if len(jitters) else 0.0
    fit = np.median(misses) / np.sqrt(3 * spare)
    return float(max(fit if spare > 0.1 else jitter, _LEAST_NOISE))


class _Window:
    """Gauss-Newton over a run of frames. Cauchy weights forgive a wild marker, and a jolt."""

    def __init__(self, rig: Rig, seen: Array, rate: float, noise: float) -> None:
        self.rig, self.seen = rig, seen
        self.miss_scale = max(6 * noise, 0.003) ** 2
        self.bend_scale = (6 * _ACCELERATION / rate**2) ** 2
        self.stiffness = (noise * rate**2 / _ACCELERATION) ** 2
        self.drag = self.stiffness / (_MEMORY * rate) ** 2
        self.homing = self.drag / (_HOMING * rate) ** 2 * ~rig.moves.all(1)

    def fitted(self, pose: Pose) -> Pose:
        # The first guess leaps as each gap ends, and that must not be forgiven as a real jolt.
        for is_robust in (False, True):
            damping, cost = 1e-9, self.cost(pose, is_robust)
            for _ in range(_PASSES):
                trial = self.rig.stepped(pose, self.steps(pose, damping, is_robust).clip(-0.7, 0.7))
                gain = cost - self.cost(trial, is_robust)
                if gain > 0:
                    pose, cost = trial, cost - gain
                if abs(gain) <= 0.05 * cost:
                    break
                damping = max(damping / 10, 1e-11) if gain > 0 else damping * 100
        return pose

    def terms(self, pose: Pose, points: Array) -> tuple[Array, Array, Array, Array]:
        turns, slides = pose
        speeds = self.rig.difference(Pose(turns[:-1], slides[:-1]), Pose(turns[1:], slides[1:]))
        strays = -self.rig.difference(pose, self.rig.start)
        return np.nan_to_num(self.seen - points), strays, speeds, np.diff(speeds, axis=0)

    def cost(self, pose: Pose, is_robust: bool) -> float:
        misses, strays, speeds, bends = self.terms(pose, self.rig.markers(pose))
        fit = self.miss_scale * np.log1p((misses**2).sum(-1) / self.miss_scale).sum()
        bent = self.bend_scale * np.log1p(bends**2 / self.bend_scale) if is_robust else bends**2
        ease = (self.homing * strays**2).sum() + self.drag * (speeds**2).sum()
        return float(fit + ease + self.stiffness * bent.sum())

    def steps(self, pose: Pose, damping: float, is_robust: bool) -> Array:
        points, slopes = self.rig.linearised(pose)
        misses, strays, speeds, bends = self.terms(pose, points)
        trust = ~np.isnan(self.seen[..., 0]) / (1 + (misses**2).sum(-1) / self.miss_scale)
        slopes *= np.sqrt(trust)[:, None, :, None]
        rows = slopes.reshape(*slopes.shape[:2], -1)
        pulls = (rows @ (misses * np.sqrt(trust)[..., None]).reshape(len(rows), -1, 1))[..., 0]
        bands = np.zeros((3, *pulls.shape))
        bands[0] = damping
        stiffness = self.stiffness / (1 + is_robust * bends**2 / self.bend_scale)
        for stencil, weight, value in (
            ((1,), self.homing, strays),
            ((-1, 1), self.drag, speeds),
            ((1, -2, 1), stiffness, bends),
        ):
            for i, a in enumerate(stencil):
                pulls[i : i + len(value)] -= a * weight * value
                for j, b in enumerate(stencil[i:]):
                    bands[j, i : i + len(value)] += a * b * weight
        return _solve_banded(rows, bands, pulls)


def _solve_banded(rows: Array, bands: Array, pulls: Array) -> Array:
    """Block elimination. Frame t's block is rows rows' + bands[0]; bands[k] ties it to t + k."""
    frames, size = pulls.shape
    diagonal = np.arange(size)
    inverses, links = np.empty((frames, size, size)), np.empty((frames, size, size))
    pulls = np.pad(pulls, ((0, 2), (0, 0)))
    for t in range(frames):
        block, link = rows[t] @ rows[t].T, np.diag(bands[1, t])
        block[diagonal, diagonal] += bands[0, t]
        if t >= 1:
            passed = links[t - 1].T @ inverses[t - 1]
            block -= passed @ links[t - 1]
            link -= passed * bands[2, t - 1]
        if t >= 2:
            block -= bands[2, t - 2, :, None] * inverses[t - 2] * bands[2, t - 2]
        inverses[t], links[t] = np.linalg.inv(block), link
        solved = inverses[t] @ pulls[t]
        pulls[t + 1] -= link.T @ solved
        pulls[t + 2] -= bands[2, t] * solved
    steps = np.zeros((frames + 2, size))
    for t in range(frames - 1, -1, -1):
        steps[t] = inverses[t] @ (pulls[t] - links[t] @ steps[t + 1] - bands[2, t] * steps[t + 2])
    return steps[:frames]
