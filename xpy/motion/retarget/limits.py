"""Turns the joints of a figure within their limits, in the angles of a scenefile's `rotate`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.rotations import from_euler, to_euler, to_quaternion
from xpy.motion.channels import wrapped
from xpy.motion.linkage import Goal, Linkage

_ORDER = [2, 0, 1]


class Link(NamedTuple):
    """A joint whose turn in its parent is `before @ rotate(angles) @ after`."""

    offset: Array
    before: Array
    after: Array
    angles: Array
    limits: Array
    """(2, 3): the least angles and the most."""


def limited(turns: Array, low: Array, high: Array) -> Array:
    """The (n, 3, 3) turns, held between two sets of angles."""
    # Every turn has two sets of angles, and a knee bent past 90 degrees is the second.
    plain = to_euler(turns)
    both = np.array([plain, plain * (-1, 1, 1) + 180])
    middle = np.where(high - low < 360, (low + high) / 2, np.clip(0, low, high))
    held = np.clip(middle + wrapped(both - middle), low, high)
    first, second = (from_euler(each) for each in held)
    is_nearer = ((second - first) * turns).sum((-1, -2), keepdims=True) > 1e-9
    return np.where(is_nearer, second, first)


def angles_about(turns: Array) -> Array:
    """The degrees that each turn makes about X, Y and Z. Unlike `rotate`, none jumps at 90."""
    quaternions = to_quaternion(turns)
    return np.asarray(np.degrees(2 * np.arctan2(quaternions[..., 1:], quaternions[..., :1])))


def angles_toward(above: Array, links: Sequence[Link], tip: Array, target: Array) -> Array:
    """(links, 3) angles that bring the tip of a chain as near to the target as they can."""
    chain = Linkage(above, [(it.offset, it.before, it.after, _ORDER) for it in links], tip)
    start = np.radians([it.angles[_ORDER] for it in links]).ravel()
    bounds = np.radians(np.concatenate([it.limits.T[_ORDER] for it in links]))
    angles, _ = chain.solve(Goal(target, None, start, *bounds.T), start if start.any() else None)
    return np.asarray(np.degrees(angles).reshape(-1, 3)[:, np.argsort(_ORDER)])
