"""What each of an emulated Monkey's sensors reads, from a capture or a pattern."""

import math

import numpy as np

from xpy.devices.drivers.monkey_profile import HIGHEST, Profile
from xpy.devices.emulators.sources import Pattern, Source
from xpy.geometry.arrays import Array
from xpy.geometry.rotations import about, to_quaternion
from xpy.motion.channels import to_angles, wrapped
from xpy.motion.retarget import PARTS, postures_of
from xpy.motion.skeleton import TURNS

# Part, axis, the middle of its swing, and how far it swings, in degrees.
_STRIDE = [
    ("leftUpperLeg", "x", -10, 30),
    ("rightUpperLeg", "x", -10, -30),
    ("leftLowerLeg", "x", 25, 20),
    ("rightLowerLeg", "x", 25, -20),
    ("leftUpperArm", "x", 0, -35),
    ("rightUpperArm", "x", 0, 35),
    ("leftLowerArm", "x", -30, -15),
    ("rightLowerArm", "x", -30, 15),
]
_PATTERNS = {
    "sway": (4, [*_STRIDE, ("spine", "z", 0, 12), ("head", "z", 0, -20)]),
    "wave": (
        1,
        [
            ("rightUpperArm", "y", 80, 0),
            ("rightUpperArm", "z", -85, 0),
            ("rightLowerArm", "x", -85, 25),
        ],
    ),
    "circle": (8, [*_STRIDE, ("hips", "z", 0, 150)]),
}


class Poser:
    def __init__(self, profile: Profile, source: Source) -> None:
        self._sensors, self._rate = profile.sensors, source.motion.rate if source.motion else 0
        self._table = _angles(profile, postures_of(source.motion)) if source.motion else None
        name = source.name if isinstance(source, Pattern) else ""
        self._period, swings = _PATTERNS.get(name, (1, []))
        self._swings = {(PARTS.index(part), "xyz".index(axis)): it for part, axis, *it in swings}

    def readings(self, now: float) -> dict[int, float]:
        if self._table is None:
            wave = math.sin(now * math.tau / self._period)
            swings = (self._swings.get((it.part, it.axis), (0, 0)) for it in self._sensors)
            angles = [middle + swing * wave for middle, swing in swings]
        else:
            angles = self._table[int(now * self._rate) % len(self._table)].tolist()
        pairs = zip(self._sensors, angles, strict=True)
        return {it.channel: it.zero + angle / it.degrees for it, angle in pairs}


def _angles(profile: Profile, postures: Array) -> Array:
    """(frames, sensors). A part gives up whatever turn it has no sensor for."""
    table = np.zeros((len(postures), len(profile.sensors)))
    for part in range(len(PARTS)):
        columns = [n for n, sensor in enumerate(profile.sensors) if sensor.part == part]
        sensors, turns = [profile.sensors[n] for n in columns], postures[:, part]
        if not sensors:
            continue
        axes = list(dict.fromkeys([*(sensor.axis for sensor in sensors), 0, 1, 2]))
        near = np.zeros((len(postures), 3))
        near[:, : len(sensors)] = [(HIGHEST / 2 - it.zero) * it.degrees for it in sensors]
        order = tuple(TURNS[axis] for axis in axes)
        angles = to_angles(to_quaternion(turns), order, near)
        table[:, columns] = (near + wrapped(angles - near))[:, : len(sensors)]
        if PARTS[part].endswith("Shoulder"):
            # What a collar bone cannot do, the arm must, or it would point elsewhere.
            for column, sensor in zip(columns, sensors, strict=True):
                turns = about(np.eye(3)[sensor.axis], -table[:, column]) @ turns
            postures[:, part + 1] = turns @ postures[:, part + 1]
    return table
