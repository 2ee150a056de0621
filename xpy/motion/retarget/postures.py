"""A posture, which turns each part of a plain body, and the stance that it gives any figure."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.rotations import from_quaternion
from xpy.motion.motion import Motion
from xpy.motion.retarget.matching import Matching
from xpy.motion.retarget.rig import Rig
from xpy.motion.retarget.take import fit

# Part, parent, and its place in metres. It faces -Y with its arms hanging.
_TRUNK = [
    ("hips", "", (0, 0, 0.94)),
    ("spine", "hips", (0, 0, 1.06)),
    ("neck", "spine", (0, 0, 1.46)),
    ("head", "neck", (0, 0, 1.54)),
]
_LIMBS = [
    ("Shoulder", "spine", (0.03, 0, 1.42)),
    ("UpperArm", "Shoulder", (0.18, 0, 1.42)),
    ("LowerArm", "UpperArm", (0.18, 0, 1.13)),
    ("Hand", "LowerArm", (0.18, 0, 0.87)),
    ("UpperLeg", "hips", (0.09, 0, 0.9)),
    ("LowerLeg", "UpperLeg", (0.09, 0, 0.48)),
    ("Foot", "LowerLeg", (0.09, 0, 0.07)),
    ("Toes", "Foot", (0.09, -0.13, 0)),
]
_JOINTS = _TRUNK + [
    (side + part, side * above[0].isupper() + above, (x * out, y, z))
    for side, out in (("left", 1), ("right", -1))
    for part, above, (x, y, z) in _LIMBS
]

PARTS = tuple(part for part, _, _ in _JOINTS)
"""A posture has a turn for each, in its parent's axes. That of the hips turns the whole body."""
POSTURE_CHANNELS = range(64, 64 + 3 * len(PARTS))
"""Where a device gives a posture among its channels: for each part, the angles of a `rotate`."""

_BODY = Rig(
    PARTS,
    tuple(PARTS.index(above) if above else -1 for _, above, _ in _JOINTS),
    np.array([place for _, _, place in _JOINTS], float),
    np.zeros((len(PARTS), 3)),
)


class Stance(NamedTuple):
    """One pose of a rig, or with a leading axis several, in the rig's axes and lengths."""

    turns: Array
    """(joints, 3, 3): each joint's turn from rest, in its parent."""
    shift: Array
    """How far its roots have moved."""


def turns_for(rig: Rig, posture: Array) -> Array:
    """(joints, 3, 3) turns that make the rig stand as a (parts, 3, 3) posture does."""
    sources, fixes = _following(rig)
    whole = np.array(posture, float)
    for part, above in enumerate(_BODY.parents[1:], 1):
        whole[part] = whole[above] @ whole[part]
    ours = np.concatenate([whole[sources] @ fixes, np.eye(3)[None]])
    return np.asarray(rig.stance.T @ ours[list(rig.parents)].mT @ ours[:-1] @ rig.stance)


def postures_of(motion: Motion) -> Array:
    """(frames, parts, 3, 3), from a capture of a person."""
    rows = fit(motion, _BODY).trimmed.rows
    return from_quaternion(rows[:, : 4 * len(PARTS)].reshape(len(rows), -1, 4))


def lowest(rig: Rig, turns: Array) -> float:
    """The height of the rig's lowest point in that pose, less its height at rest."""
    whole, places = np.array(turns), rig.rest.copy()
    for joint, above in enumerate(rig.parents):
        if above >= 0:
            whole[joint] = whole[above] @ turns[joint]
            places[joint] = places[above] + whole[above] @ (rig.rest[joint] - rig.rest[above])
    posed = np.concatenate([places, places + (whole @ rig.tips[..., None])[..., 0]])
    still = np.concatenate([rig.rest, rig.rest + rig.tips])
    return float((posed @ rig.stance[2]).min() - (still @ rig.stance[2]).min())


@lru_cache(64)
def _following(rig: Rig) -> tuple[list[int], Array]:
    """The part that each joint goes with, and the turn from its rest pose to the body's."""
    matching, sources = Matching(_BODY, rig), list[int]()
    for joint, above in enumerate(rig.parents):
        sources.append(matching.pairs.get(joint, sources[above] if above >= 0 else 0))
    return sources, matching.fixes[:-1]
