"""Curves through keys, for vectors and for rotations. Keys run along the first axis."""

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.rotations import slerp
from xpy.motion.quaternions import between, exp, log, multiply


def spans(times: Array, at: Array) -> tuple[Array, Array, Array]:
    """The keys before and after each of `at`, and the fraction of the way from one to the other."""
    before = np.clip(np.searchsorted(times, at, "right") - 1, 0, len(times) - 1)
    after = np.minimum(before + 1, len(times) - 1)
    length = times[after] - times[before]
    return before, after, np.clip((at - times[before]) / np.where(length > 0, length, np.inf), 0, 1)


def along(numbers: Array, like: Array) -> Array:
    """One number for each entry of `like`'s first axis, shaped to multiply it."""
    return numbers.reshape(-1, *[1] * (like.ndim - 1))


def lerp(start: Array, end: Array, part: Array) -> Array:
    return np.asarray(start + along(part, start) * (end - start))


def slerp_along(start: Array, end: Array, part: Array) -> Array:
    return slerp(start, end, along(part, start[..., 0]))


def lerp_exponentials(start: Array, end: Array, part: Array) -> Array:
    """A straight line between exponential maps, as in Grassia (1998). Takes quaternions."""
    a, b = log(start), log(end)
    # Each rotation has a second map, the other way round, which may be the nearer.
    other = b * (1 - 2 * np.pi / np.maximum(np.linalg.norm(b, axis=-1, keepdims=True), 1e-9))
    is_nearer = ((other - a) ** 2).sum(-1, keepdims=True) < ((b - a) ** 2).sum(-1, keepdims=True)
    return exp(lerp(a, np.where(is_nearer & b.any(-1, keepdims=True), other, b), part))


def hermite(start: Array, end: Array, leaving: Array, arriving: Array, part: Array) -> Array:
    """A cubic. The two velocities are per whole span."""
    first, second, third = _weights(along(part, start))
    middle = end - start - (leaving + arriving) / 3
    return np.asarray(start + first * leaving / 3 + second * middle + third * arriving / 3)


def hermite_turns(start: Array, end: Array, leaving: Array, arriving: Array, part: Array) -> Array:
    """The same for quaternions, in the cumulative form of Kim, Kim and Shin (1995).

    The velocities are exponential maps in each end's own axes.
    """
    first, second, third = _weights(along(part, start))
    middle = between(multiply(start, exp(leaving / 3)), multiply(end, exp(-arriving / 3)))
    turns = multiply(start, exp(first * leaving / 3))
    return multiply(multiply(turns, exp(second * middle)), exp(third * arriving / 3))


def _weights(t: Array) -> tuple[Array, Array, Array]:
    return 1 - (1 - t) ** 3, t * t * (3 - 2 * t), t**3


def velocities(times: Array, steps: Array) -> Array:
    """At each key, that of the parabola through it and its neighbours, from the steps between."""
    if not len(steps):
        return np.zeros((1, *steps.shape[1:]))
    lengths = along(np.diff(times), steps)
    slopes = steps / lengths
    inner = (slopes[:-1] * lengths[1:] + slopes[1:] * lengths[:-1]) / (lengths[:-1] + lengths[1:])
    return np.concatenate([slopes[:1], inner, slopes[-1:]])


def ease_in_out(part: Array) -> Array:
    """From 0 to 1, leaving and arriving at rest."""
    t = np.clip(part, 0, 1)
    return np.asarray(t * t * (3 - 2 * t))
