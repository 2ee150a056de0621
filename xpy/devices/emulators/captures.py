"""A motion file as a source of poses: sensors on the head, the hands and the body."""

from pathlib import Path

import numpy as np

from xpy.devices.emulators.base import EmulatorError
from xpy.devices.emulators.sources import ROLES, Pattern, Pose
from xpy.geometry.rotations import about, to_quaternion
from xpy.motion import AssetError, MotionError, measure
from xpy.motion.quaternions import aligned
from xpy.motion.retarget import load_clip, rig_of
from xpy.motion.retarget.staging import route_of, stage, stray_start

# In the order of ROLES, each with what stands in for it.
_JOINTS = (
    ("head", "neck", "chest"),
    ("rightHand", "rightLowerArm"),
    ("leftHand", "leftLowerArm"),
    ("hips",),
)
# A figure faces -Y, and a visitor +Y.
_HALF_TURN = about((0, 0, 1), 180)
_FRAMES_AT_ONCE = 1000


class Capture(Pattern):
    """Plays round and round, in metres, setting out from the origin toward +Y.

    `in_place` takes the journey out of a walk, to keep it within a transmitter's range.
    """

    def __init__(self, path: Path, clicks: bool = False, in_place: bool = False) -> None:
        super().__init__("still", clicks)
        try:
            motion = load_clip(path)
            self.motion = motion = motion[stray_start(motion) :]
            rig, metres = rig_of(motion), measure(motion).metres
        except AssetError as error:
            raise EmulatorError(str(error)) from None
        except MotionError as error:
            raise EmulatorError(f"{path}: {error}") from None
        roles = rig.body.roles
        joints = [next((roles[name] for name in names if name in roles), -1) for names in _JOINTS]
        if -1 in joints or rig.from_source is None:
            raise EmulatorError(f"{path}: its joints' names do not show a head, two arms and hips")
        world = _HALF_TURN @ stage(motion, rig, None)
        # So that each sensor has the room's axes while the figure stands at rest.
        worn = rig.from_source[joints] @ _HALF_TURN
        places, turns, lowest = [], [], []
        for start in range(0, len(motion), _FRAMES_AT_ONCE):
            origins, rotations = motion[start : start + _FRAMES_AT_ONCE].placement()
            points = origins @ world.T * metres
            places.append(points[:, joints])
            lowest.append(points[..., 2].min(1))
            turns.append(to_quaternion(world @ rotations[:, joints] @ worn))
        positions = np.concatenate(places)
        hips = positions[:, -1, :2].copy()
        positions[..., :2] -= route_of(hips, motion.rate)[:, None] if in_place else hips[0]
        positions[..., 2] -= np.percentile(np.concatenate(lowest), 10)
        self._rows = np.concatenate([positions, aligned(np.concatenate(turns))], -1)
        self._rate = motion.rate

    def pose(self, sensor: int, now: float) -> Pose:
        frame, share = divmod(now * self._rate % max(len(self._rows) - 1, 1), 1)
        pair = self._rows[int(frame) : int(frame) + 2, sensor % len(ROLES)]
        row = pair[0] + share * (pair[-1] - pair[0])
        row[3:] /= np.linalg.norm(row[3:])
        x, y, z, w, i, j, k = row.tolist()
        return Pose((x, y, z), (w, i, j, k))
