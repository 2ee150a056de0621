"""Slides and turns a whole figure over the ground."""

from typing import NamedTuple, Self

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.rotations import to_quaternion
from xpy.motion.anatomy import measure, traveller
from xpy.motion.kinematics import Pose
from xpy.motion.motion import Motion
from xpy.motion.quaternions import IDENTITY, exp, inverse, multiply, rotate


class Stage(NamedTuple):
    """The joint that carries a figure, and the vertical in the axes of that joint's parent."""

    joint: int
    up: Array

    @classmethod
    def of(cls, motion: Motion, up: str | None) -> Self:
        joint = traveller(motion)
        parent = motion.skeleton.parents[joint]
        above = to_quaternion(motion.placement_at(0).rotations[parent]) if parent >= 0 else IDENTITY
        return cls(joint, rotate(inverse(above), measure(motion, up).up))

    def level(self, vectors: Array) -> Array:
        return np.asarray(vectors - (vectors @ self.up)[..., None] * self.up)

    def yaw(self, angles: Array | float) -> Array:
        return exp(np.asarray(angles)[..., None] * self.up)

    def heading(self, start: Array, end: Array) -> float:
        """The turn about the vertical, in radians, that brings some quaternions nearest others."""
        change = multiply(end, inverse(start)).reshape(-1, 4)
        w, v = change[:, 0], change[:, 1:] @ self.up
        return float(np.arctan2((2 * w * v).sum(), (w * w - v * v).sum()))

    def carried(self, pose: Pose, angle: Array | float, about: Array, to: Array) -> Pose:
        """Turned about the vertical through `about`, which then slides along the ground to `to`."""
        turns, slides, yaw = pose.quaternions.copy(), pose.translations.copy(), self.yaw(angle)
        turns[:, self.joint] = multiply(yaw, turns[:, self.joint])
        slides[:, self.joint] = rotate(yaw, slides[:, self.joint] - self.level(about))
        slides[:, self.joint] += self.level(to)
        return Pose(turns, slides)

    def matched(self, pose: Pose, frames: slice, other: Pose) -> Pose:
        """`pose`, put so that these frames of it face and stand as the frames of `other` do."""
        angle = self.heading(pose.quaternions[frames, self.joint], other.quaternions[:, self.joint])
        about, to = pose.translations[frames, self.joint], other.translations[:, self.joint]
        return self.carried(pose, angle, about.mean(0), to.mean(0))


def features(motion: Motion, stage: Stage) -> Array:
    """For each frame, numbers that are alike for like poses moving alike, wherever they are."""
    origins, rotations = motion.placement()
    skeleton, joint = motion.skeleton, stage.joint
    inside = skeleton.branch(joint)
    tips = origins + np.einsum("fjik,jk->fji", rotations, skeleton.ends)
    shape = (tips[:, inside] - origins[:, joint, None]) @ rotations[:, joint]
    size = float(np.linalg.norm(shape, axis=-1).max()) or 1.0
    lean = rotate(inverse(motion.quaternions()[:, joint]), stage.up) * size / 2
    rise = motion.translations()[:, joint] @ stage.up
    whole = np.column_stack([lean, rise]) * np.sqrt(len(inside))
    poses = np.hstack([shape.reshape(len(motion), -1), whole]) / size / np.sqrt(len(inside))
    # A leg swinging forward passes through the same poses as one swinging back.
    step, frames = max(1, round(0.05 * min(motion.rate, 1e6))), np.arange(len(motion))
    ahead, behind = np.minimum(frames + step, len(motion) - 1), np.maximum(frames - step, 0)
    speeds = (poses[ahead] - poses[behind]) * (2 * step / np.maximum(ahead - behind, 1))[:, None]
    return np.hstack([poses, speeds])
