"""Finds a few keys from which a motion can be rebuilt to within a distance."""

from itertools import pairwise

import numpy as np

from xpy.geometry.arrays import Array
from xpy.motion.anatomy import outline
from xpy.motion.errors import MotionError
from xpy.motion.keys import Keys, Method, straight
from xpy.motion.kinematics import Pose, blocks, place
from xpy.motion.motion import Motion

# Leaves room for the rounding of a saved file.
_MARGIN = 0.998
_LONGEST_SPAN = 2048


def reduce(motion: Motion, tolerance: float, method: Method = "cubic") -> Keys:
    """Keys that put every joint and end within `tolerance` of its place, on every frame."""
    if not tolerance >= 0:
        raise MotionError("the tolerance must be 0 or more")
    Keys(motion[:1], [0], method)
    search = _Search(motion, tolerance * _MARGIN, method)
    frames = search.splined() if method == "cubic" else search.straight()
    return Keys(motion[frames], frames, method)


def distances(motion: Motion, other: Motion) -> Array:
    """For each frame, the farthest that any joint or end of one is from the same in the other."""
    found = np.empty(len(motion))
    for block in blocks(len(motion), len(motion.skeleton)):
        a, b = (outline(each.skeleton, each[block].placement()) for each in (motion, other))
        found[block] = np.linalg.norm(a - b, axis=-1).max(1)
    return found


class _Search:
    def __init__(self, motion: Motion, bound: float, method: Method) -> None:
        self.motion, self.bound, self.method = motion, bound, method
        skeleton = motion.skeleton
        self.points = np.flatnonzero(np.r_[np.ones(len(skeleton)), skeleton.ends.any(1)])
        self.truth = outline(skeleton, motion.placement())[:, self.points]

    def errors(self, pose: Pose, frames: Array) -> Array:
        skeleton = self.motion.skeleton
        apart = outline(skeleton, place(skeleton, *pose))[:, self.points] - self.truth[frames]
        return np.asarray(np.sqrt(np.einsum("fji,fji->fj", apart, apart).max(1)))

    def straight(self) -> Array:
        """From each key, the farthest frame that can be the next."""
        frames, last = [0], len(self.motion) - 1
        while frames[-1] < last:
            start = frames[-1]
            hopeful = self.hopeful(start, min(last, start + _LONGEST_SPAN))
            while len(hopeful):
                inner = np.arange(start + 1, hopeful[-1])
                errors = self.between(start, np.full(len(inner), hopeful[-1]), inner)
                if errors.max() <= self.bound:
                    break
                # The frame that sank this one will sink most of the others.
                worst, hopeful = inner[errors.argmax()], hopeful[:-1]
                probes = np.minimum(worst, hopeful)
                hopeful = hopeful[self.between(start, hopeful, probes) <= self.bound]
            frames.append(int(hopeful[-1]) if len(hopeful) else start + 1)
        return np.array(frames)

    def hopeful(self, start: int, last: int) -> Array:
        """Ends whose span passes at its middle, which is a cheap test that few bad ones survive."""
        found, near, count = [np.empty(0, np.int64)], start + 2, 12
        while near <= last:
            ends = np.arange(near, min(near + count, last + 1))
            passes = self.between(start, ends, (start + ends) // 2) <= self.bound
            found.append(ends[passes])
            if not passes[len(passes) // 2 :].any():
                break
            near, count = near + count, count * 2
        return np.concatenate(found)

    def between(self, start: int, ends: Array, frames: Array) -> Array:
        part = (frames - start) / (ends - start)
        starts = np.full(len(ends), start)
        return self.errors(straight(self.motion, starts, ends, part, self.method), frames)

    def splined(self) -> Array:
        """A key bends the spline on both sides of its neighbours, so no one pass can place them.

        Keys are added where the error is worst, and then runs of them are traded for one fewer.
        """
        frames = np.unique([0, len(self.motion) - 1])
        errors = self.spline_errors(frames, np.arange(len(self.motion)))
        while (errors > self.bound).any():
            spans = [(a, errors[a:b]) for a, b in pairwise(frames)]
            added = np.array([a + own.argmax() for a, own in spans if own.max() > self.bound])
            frames = np.union1d(frames, added)
            at = np.searchsorted(frames, added)
            touched = _covered(frames, at, at)
            errors[touched] = self.spline_errors(frames, touched)
        for run in (1, 2, 3, 1, 4, 2, 6, 3, 1):
            for phase in range(run + 4):
                frames = self.thinned(frames, run, phase)
        return frames

    def thinned(self, frames: Array, run: int, phase: int) -> Array:
        """Tries many trades at once, far enough apart that none bends another's stretch."""
        firsts = np.arange(1 + phase, len(frames) - run, run + 4)
        if not len(firsts):
            return frames
        olds = firsts[:, None] + np.arange(run)
        spread = firsts[:, None] - 1 + np.arange(1, run) * (run + 1) / run
        news = np.interp(spread, np.arange(len(frames)), frames).round().astype(np.int64)
        trial = np.union1d(np.delete(frames, olds), news)
        errors = np.zeros(len(self.motion))
        # Most trades fail, and nearly all that do fail where an old key was.
        errors[frames[olds.ravel()]] = self.spline_errors(trial, frames[olds.ravel()])
        is_good = errors[frames[olds]].max(1) <= self.bound
        if is_good.any():
            touched = _covered(frames, olds[is_good, 0], olds[is_good, -1])
            errors[touched] = self.spline_errors(trial, touched)
        faults = np.cumsum(errors > self.bound)
        lows, highs = _reach(frames, olds[:, 0], olds[:, -1])
        is_good &= faults[highs] == faults[lows]
        return np.union1d(np.delete(frames, olds[is_good]), news[is_good])

    def spline_errors(self, keys: Array, frames: Array) -> Array:
        spline = Keys(self.motion[keys], keys, "cubic")
        errors = np.empty(len(frames))
        for block in blocks(len(frames), len(self.motion.skeleton)):
            errors[block] = self.errors(spline.pose(frames[block]), frames[block])
        return np.where(np.isin(frames, keys), 0, errors)


def _reach(keys: Array, firsts: Array, lasts: Array) -> tuple[Array, Array]:
    """The frames between which a change to each run of keys is felt."""
    return keys[np.maximum(firsts - 2, 0)], keys[np.minimum(lasts + 2, len(keys) - 1)]


def _covered(keys: Array, firsts: Array, lasts: Array) -> Array:
    ranges = [np.arange(*ends) for ends in zip(*_reach(keys, firsts, lasts), strict=True)]
    return np.unique(np.concatenate(ranges))
