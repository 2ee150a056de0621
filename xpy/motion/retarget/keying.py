"""Turns a figure's stances into the poses of a skeleton that can be saved, and back."""

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.rotations import Y_UP_TO_Z_UP, from_quaternion, to_quaternion
from xpy.motion.errors import MotionError
from xpy.motion.kinematics import Pose
from xpy.motion.motion import Motion
from xpy.motion.retarget.postures import Stance, lowest
from xpy.motion.retarget.rig import Rig
from xpy.motion.retarget.staging import stage
from xpy.motion.skeleton import Skeleton, distinct

# In heights. A capture that stays further than this from the floor has its own idea of one.
_OFF_THE_FLOOR = 0.2


class Keying:
    """A figure from a file keeps that file's skeleton, units and axes. Any other has Y up."""

    skeleton: Skeleton

    def __init__(self, rig: Rig, poses: Motion | None = None, unit: float = 1) -> None:
        """`poses` are earlier keys. `unit` is a length of the rig's in a skeleton made for it."""
        self._rig, self._roots = rig, np.array(rig.parents) < 0
        if rig.source and rig.from_source is not None:
            self.skeleton, self._unit, own = rig.source.skeleton, 1.0, rig.from_source
            self._offsets = np.median(rig.source.translations(), axis=0)
            staged = stage(rig.source, rig, None)
            self._world = own[0].T if own[0].T[2] @ staged[2] > 0.999 else staged
        else:
            self._world, self._unit = rig.stance.T @ Y_UP_TO_Z_UP, unit
            self.skeleton = _skeleton(rig, self._world * unit)
            self._offsets = self.skeleton.offsets
            own = np.tile(self._world.T, (len(rig), 1, 1))
        self._own = own
        self._above = np.concatenate([own, self._world.T[None]])[list(rig.parents)]
        self._origin = np.zeros(3)
        if poses:
            self._adopt(poses)

    def stance(self, pose: Pose) -> Stance:
        turns = self._above.mT @ from_quaternion(pose.quaternions) @ self._own
        place = pose.translations[..., 0, :] @ self._world.T / self._unit
        return Stance(turns, place - self._origin - self._rig.rest[0])

    def pose(self, stance: Stance, translations: Array | None = None) -> Pose:
        """Joints besides the roots lie at those `translations`, or else where they rest."""
        turns = to_quaternion(self._above @ stance.turns @ self._own.mT)
        given = self._offsets if translations is None else translations
        slides = np.array(np.broadcast_to(given, (*turns.shape[:-1], 3)))
        place = (stance.shift + self._origin + self._rig.rest[0]) @ self._world * self._unit
        slides[..., self._roots, :] += (place - slides[..., 0, :])[..., None, :]
        return Pose(turns, slides)

    def _adopt(self, poses: Motion) -> None:
        ours, theirs = self.skeleton, poses.skeleton
        if ours.labels != theirs.labels or (ours.parents != theirs.parents).any():
            raise MotionError("its joints are not the figure's")
        self.skeleton = theirs
        turns, shifts = self.stance(Pose(poses.quaternions(), poses.translations()))
        up, some = self._rig.stance[2], slice(None, None, len(poses) // 50 + 1)
        pairs = zip(turns[some], shifts[some], strict=True)
        floor = min(lowest(self._rig, each) + shift @ up for each, shift in pairs)
        is_off = abs(floor) > _OFF_THE_FLOOR * self._rig.height
        self._origin = shifts[0] - up * (shifts[0] @ up - floor * is_off)


def _skeleton(rig: Rig, into: Array) -> Skeleton:
    above = np.concatenate([rig.rest, np.zeros((1, 3))])[list(rig.parents)]
    names = distinct(["_".join(name.replace("#", " ").split()) for name in rig.names], "_")
    return Skeleton(names, rig.parents, (rig.rest - above) @ into, rig.tips @ into)
