"""The puppet's twenty joints. Y is up and X is its right, so it faces -Z."""

import numpy as np

from xpy.geometry.arrays import Array
from xpy.motion.kinematics import place
from xpy.motion.skeleton import Skeleton

RATE = 30

# Name, parent, offset, and the tip of a joint that ends a limb.
_NO_TIP = (0, 0, 0)
_JOINTS = [
    ("Root", "", (0, 60, 0), _NO_TIP),
    ("Waist", "Root", (0, 0, 0), _NO_TIP),
    ("Neck", "Waist", (0, 20, 0), _NO_TIP),
    ("Nod", "Neck", (0, 5, 0), (0, 12, 0)),
]
for _side, _out in (("R", 1), ("L", -1)):
    _JOINTS += [
        (f"{_side}chest", "Waist", (0, 20, 0), _NO_TIP),
        (f"{_side}shoulder", f"{_side}chest", (10 * _out, 0, 0), _NO_TIP),
        (f"{_side}elbow", f"{_side}shoulder", (0, -20, 0), _NO_TIP),
        (f"{_side}wrist", f"{_side}elbow", (0, -20, 0), (0, -6, 0)),
    ]
for _side, _out in (("R", 1), ("L", -1)):
    _JOINTS += [
        (f"{_side}pelvis", "Root", (0, -5, 0), _NO_TIP),
        (f"{_side}hip", f"{_side}pelvis", (5 * _out, 0, 0), _NO_TIP),
        (f"{_side}knee", f"{_side}hip", (0, -25, 0), _NO_TIP),
        (f"{_side}ankle", f"{_side}knee", (0, -25, 0), (0, -5, -9)),
    ]

NAMES = [joint[0] for joint in _JOINTS]
SKELETON = Skeleton(
    NAMES,
    [NAMES.index(parent) if parent else -1 for _, parent, _, _ in _JOINTS],
    [joint[2] for joint in _JOINTS],
    [joint[3] for joint in _JOINTS],
)

_ANKLES = np.repeat([NAMES.index("Rankle"), NAMES.index("Lankle")], 2)
_HEELS_AND_TOES = np.tile([(0.0, -5, 0), (0, -5, -9)], (2, 1))
# A foot this much higher than the other bears about a third as much weight.
_BEARING = 0.3


def footing(quaternions: Array) -> Array:
    """(frames, 3) places for the root that keep the lower foot on the floor, and from sliding."""
    soles = place(SKELETON, quaternions).points(_ANKLES, _HEELS_AND_TOES)
    lowest = soles[..., 1].min(1)
    weights = np.exp((lowest[:, None] - soles[..., 1]) / _BEARING)
    weights = weights[1:] + weights[:-1]
    slips = (np.diff(soles, axis=0) * weights[..., None]).sum(1) / weights.sum(1, keepdims=True)
    shifts = -np.concatenate([np.zeros((1, 3)), slips.cumsum(0)])
    shifts[:, 1] = -lowest
    return np.asarray(SKELETON.offsets[0] + shifts)
