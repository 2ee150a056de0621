"""Works out which way is up in a capture, which way it sets out, and the route that it takes."""

from typing import Literal

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.rotations import Y_UP_TO_Z_UP, normalized
from xpy.motion.looping import STRAIGHT
from xpy.motion.motion import Motion
from xpy.motion.retarget.rig import (
    Rig,
    between_pair,
    leftward,
    nearest_axis,
    sample,
    standing,
    upward,
)

# Movement that is quicker than this is the body's sway, and the rest is its journey.
_SWAY_SECONDS = 0.5


def stage(motion: Motion, rig: Rig, up: Literal["y", "z"] | None) -> Array:
    """The rotation from the file's world to one where the figure is upright, setting out to -Y."""
    body = rig.body
    if not body.is_whole:
        return np.eye(3) if up == "z" else Y_UP_TO_Z_UP
    points = sample(motion[stray_start(motion) :]).placement().origins
    above = np.eye(3)["xyz".index(up)] if up else _up(upward(body, points))
    lefts = leftward(body, points)
    lefts = normalized(lefts - np.outer(lefts @ above, above))
    left = lefts.mean(0)
    if np.linalg.norm(left) < 0.9:
        return standing(above, lefts[0])
    # A walk must go straight, or looping it would wander off.
    hips = between_pair(body, points, "UpperLeg")
    beside = np.cross(above, hips[-1] - hips[0])
    is_walk = np.linalg.norm(beside) > 0.3 * rig.height and normalized(beside) @ left > 0.9
    if is_walk and lefts[0] @ lefts[-1] < np.cos(STRAIGHT):
        return standing(above, lefts[0])
    return standing(above, beside if is_walk else left)


def _up(uprights: Array) -> Array:
    """Files have Y or Z up, and most figures stand at some time. One that never does has Y up."""
    stood = (uprights[:, 1:] > 0.8).mean(0)
    if stood.any():
        return np.asarray(np.eye(3)[1 + int(stood[1] > stood[0])])
    mean = uprights.mean(0)
    return nearest_axis(mean) if mean[1] < -0.8 else np.eye(3)[1]


def stray_start(motion: Motion) -> int:
    """How many frames are a T-pose that a converter put first, or its blur into the real motion."""
    if len(motion) < 20:
        return 0
    steps = np.linalg.norm(np.diff(motion[:20].quaternions(), axis=0), axis=-1).sum(1)
    usual = steps[6:].max()
    return int((steps > 2 * usual).argmin()) if steps[0] > max(6 * usual, 1) else 0


def route_of(places: Array, rate: float) -> Array:
    """The same journey without its sway. It keeps both ends, so that loops join."""
    reach = min(round(2 * _SWAY_SECONDS * rate), len(places) - 1, 1000)
    if reach < 1:
        return places
    bell = np.exp(-2 * np.linspace(-1, 1, 2 * reach + 1) ** 2)
    padded = np.pad(places, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(axis, bell / bell.sum(), "valid") for axis in padded.T])


def headings_of(lefts: Array, route: Array, rate: float, height: float) -> Array:
    """Radians that a walk has turned to its left, without its sway. Anything else has none.

    A dancer who ends sideways must face the front again, so only going forward counts.
    """
    angles = np.unwrap(np.arctan2(lefts[:, 1], lefts[:, 0]))
    steps = np.diff(route, axis=0)
    forward = (steps[:, 0] * np.sin(angles[1:]) - steps[:, 1] * np.cos(angles[1:])).sum()
    is_walk = forward > max(0.3 * height, 0.8 * np.linalg.norm(steps, axis=1).sum())
    if not is_walk or abs(angles[-1] - angles[0]) < STRAIGHT:
        return np.zeros_like(angles)
    return route_of(angles[:, None] - angles[0], rate)[:, 0]
