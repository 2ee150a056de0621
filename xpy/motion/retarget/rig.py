"""A figure's joints as they stand at rest, and which way it faces."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.rotations import Y_UP_TO_Z_UP, about, normalized
from xpy.motion.kinematics import Placement, place
from xpy.motion.motion import Motion
from xpy.motion.quaternions import IDENTITY
from xpy.motion.retarget.roles import ROLES, SIDES, Body, NameMap, find_body, key_of

_SAMPLES = 400


@dataclass(frozen=True, eq=False)
class Rig:
    """At rest every joint has the figure's own axes, so a pose is a turn about each."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    """Each joint comes after its parent; a root's is -1."""
    rest: Array
    """(joints, 3): where each is in the figure."""
    tips: Array
    """(joints, 3): from each joint to the end of its bone, where no other joint marks it."""
    name_map: NameMap = ()
    source: Motion | None = None
    """The motion that it was made from."""
    from_source: Array | None = None
    """(joints, 3, 3): that motion's rotation of a joint, times this, is the joint's from rest."""
    sliding: tuple[int, ...] = ()
    """The joints besides the roots that it slides."""

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def body(self) -> Body:
        return find_body(self.names, self.parents, self.name_map)

    @cached_property
    def height(self) -> float:
        """For what is no human, its longest side."""
        sides = np.ptp(np.concatenate([self.rest, self.rest + self.tips]), axis=0)
        if not self.body.is_whole:
            return max(float(sides.max()), 1e-9)
        # Many files end at the base of the skull.
        skull = self.rest[self.body.roles.get("head", 0), 2] - self.lowest
        return max(float(sides[2]), 1.08 * float(skull), 1e-9)

    @cached_property
    def lowest(self) -> float:
        return float(np.minimum(self.rest[:, 2], (self.rest + self.tips)[:, 2]).min())

    @cached_property
    def stance(self) -> Array:
        """The turn after which it stands up Z and faces -Y."""
        return _stance(self.body, self.rest) if self.body.is_whole else np.eye(3)

    @cached_property
    def movable(self) -> list[int]:
        """The joints that a clip can shift as well as turn."""
        return [n for n, parent in enumerate(self.parents) if parent < 0 or n in self.sliding]

    @cached_property
    def labels(self) -> list[str]:
        """All that `find` answers to."""
        short = (name.rpartition(":")[2] for name in self.names)
        roles = (role for role in ROLES if role in self.body.roles)
        return list(dict.fromkeys([*roles, *short, *self.names]))

    def yaw(self, radians: Array | float) -> Array:
        """(..., 3, 3): turns to its left, about its own vertical."""
        return about(self.stance[2], np.degrees(radians))

    def find(self, name: str) -> int | None:
        """The joint of that name, else the one with that role."""
        if name in self.names:
            return self.names.index(name)
        keys = [key_of(each) for each in self.names]
        if key_of(name) in keys:
            return keys.index(key_of(name))
        return {key_of(role): joint for role, joint in self.body.roles.items()}.get(key_of(name))

    def branch(self, joint: int) -> list[int]:
        """That joint and all that hang from it, parents first."""
        found = {joint: None}
        for child in range(joint + 1, len(self)):
            if self.parents[child] in found:
                found[child] = None
        return list(found)


@lru_cache(64)
def rig_of(motion: Motion, name_map: NameMap = ()) -> Rig:
    """The motion's own skeleton, standing on Z = 0 and facing -Y, in the file's units."""
    skeleton, some = motion.skeleton, sample(motion)
    parents = tuple(skeleton.parents.tolist())
    body = find_body(skeleton.labels, parents, name_map)
    offsets = np.median(some.translations(), axis=0)
    points, turns = place(skeleton, np.tile(IDENTITY, (len(skeleton), 1)), offsets)
    if body.is_whole and _slouch(body, points) > 1:
        # Some programs lay every bone along one axis at rest. The plainest frame must stand in.
        frames: Placement = some.placement()
        plainest = int((_slouch(body, frames.origins) + _unrest(body, frames.origins)).argmin())
        points, turns = frames.origins[plainest], frames.rotations[plainest]
    upright = _stance(body, points) if body.is_whole else Y_UP_TO_Z_UP
    rest, tips = points @ upright.T, np.einsum("jab,jb->ja", upright @ turns, skeleton.ends)
    rest -= (*rest[body.roles.get("hips", 0), :2], min(rest[:, 2].min(), (rest + tips)[:, 2].min()))
    strays = abs(motion.translations() - offsets).max((0, 2)) > 1e-5 * np.ptp(rest, axis=0).max()
    sliding = tuple(np.flatnonzero(strays & (skeleton.parents >= 0)).tolist())
    return Rig(
        skeleton.labels, parents, rest, tips, name_map, motion, (upright @ turns).mT, sliding
    )


def sample(motion: Motion) -> Motion:
    """Enough frames to judge it by."""
    return motion[:: -(-len(motion) // _SAMPLES)]


def between_pair(body: Body, points: Array, part: str) -> Array:
    """Half way between the left one and the right one."""
    left, right = (points[..., body.roles[side + part], :] for side in SIDES)
    return np.asarray((left + right) / 2)


def leftward(body: Body, points: Array, parts: tuple[str, ...] = ("UpperLeg", "UpperArm")) -> Array:
    left, right = ([body.roles[side + part] for part in parts] for side in SIDES)
    return normalized((points[..., left, :] - points[..., right, :]).sum(-2))


def upward(body: Body, points: Array) -> Array:
    return normalized(
        between_pair(body, points, "UpperArm") - between_pair(body, points, "LowerLeg")
    )


def nearest_axis(direction: Array) -> Array:
    axis = int(abs(direction).argmax())
    return np.asarray(np.eye(3)[axis] * (1 if direction[axis] >= 0 else -1))


def standing(up: Array, left: Array) -> Array:
    """The rotation that takes `up` to +Z, and `left` as near as it can to +X."""
    back = np.cross(up, left)
    if np.linalg.norm(back) < 1e-6:
        back = np.roll(nearest_axis(up), 1)
    back = normalized(back)
    return np.array([np.cross(back, up), back, up])


def _stance(body: Body, points: Array) -> Array:
    left = leftward(body, points)
    squared = nearest_axis(left)
    return standing(nearest_axis(upward(body, points)), squared if left @ squared > 0.999 else left)


def _unrest(body: Body, points: Array) -> Array:
    """For each frame, how far it leans, and how far its ankles are off the ground."""
    back = between_pair(body, points, "UpperArm") - between_pair(body, points, "UpperLeg")
    up = nearest_axis(back.mean(0))
    lean = np.linalg.norm(normalized(back) - up, axis=1)
    ankles = (
        points[:, [body.roles[it] for it in ("leftFoot", "rightFoot") if it in body.roles]] @ up
    )
    raised = ankles - np.percentile(ankles, 10, axis=0) if ankles.size else ankles
    return np.asarray(lean + 2 * abs(raised).sum(1) / np.linalg.norm(back, axis=1).max())


def _slouch(body: Body, points: Array) -> Array:
    """How far a pose is from standing straight: 0 to about 0.3 for a T, an A or arms down."""
    up = normalized(between_pair(body, points, "UpperArm") - between_pair(body, points, "UpperLeg"))
    agreement = leftward(body, points, ("UpperLeg",)) * leftward(body, points, ("UpperArm",))
    total = 1 - agreement.sum(-1)
    for side in SIDES:
        for parts in (("UpperLeg", "LowerLeg", "Foot"), ("UpperArm", "LowerArm", "Hand")):
            joints = [body.roles[side + part] for part in parts if side + part in body.roles]
            bones = normalized(np.diff(points[..., joints, :], axis=-2))
            if parts[0] == "UpperLeg":
                total = total + (1 + (bones * up[..., None, :]).sum(-1)).sum(-1)
            elif len(joints) == 3:
                total = total + 0.2 * (1 - (bones[..., 0, :] * bones[..., 1, :]).sum(-1))
    return np.asarray(total)
