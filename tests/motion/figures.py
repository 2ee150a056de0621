"""Motions to test with, and kinematics done the slow and obvious way."""

import numpy as np

import needs
from xpy.motion import Motion, Skeleton, load
from xpy.motion.skeleton import SLIDES, TURNS

STROLL = needs.ROOT / "scenes/motions/stroll.bvh"
THROW = needs.ROOT / "scenes/motions/throw.bvh"

BVH = """HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Arm
  {
    OFFSET 0 2 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    JOINT Hand
    {
      OFFSET 3 0 0
      CHANNELS 3 Zrotation Xrotation Yrotation
      End Site
      {
        OFFSET 1 0 0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.033333
0 0 0 0 0 0 0 0 0 0 0 0
1 2 3 0 0 0 90 0 0 0 0 0
1.5 -7.5 0 10 20 30 40 50 60 70 80 90
"""

ASF = """# A leg
:version 1.10
:name leg
:units
  mass 1.0
  length 0.45
  angle deg
:documentation
  The end of a leg; root and begin mean nothing here.
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    id 1
    name hip
    direction 1 0 0
    length 1
    axis 0 0 0 XYZ
  end
  begin
    id 2
    name femur
    direction 0 -1 0
    length 4
    axis 10 30 20 XYZ
    dof rx ry rz
    limits (-160.0 20.0)
           (-70.0 70.0)
           (-60.0 70.0)
  end
  begin
    id 3
    name tibia
    direction 0 -1 0
    length 3
    axis 0 0 20 XYZ
    dof rx
    limits (0.0 150.0)
  end
:hierarchy
  begin
    root hip
    hip femur
    femur tibia
  end
"""

AMC = """:FULLY-SPECIFIED
:DEGREES
1
root 0 8 0 0 0 0
femur 0 0 0
tibia 0
2
root 1 8 2 10 20 30
femur -40 15 25
tibia 60
3
root 2 8 4 0 -20 5
femur -10 -5 5
tibia 20
"""


def turn(axis, degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array(
        {
            "X": [[1, 0, 0], [0, c, -s], [0, s, c]],
            "Y": [[c, 0, s], [0, 1, 0], [-s, 0, c]],
            "Z": [[c, -s, 0], [s, c, 0], [0, 0, 1]],
        }[axis]
    )


def plainly(motion):
    """The origins of a motion whose joints have no ASF axes."""
    skeleton, frames = motion.skeleton, []
    for row in motion.values:
        numbers, matrices = iter(row), []
        for parent, offset, channels in zip(
            skeleton.parents, skeleton.offsets, skeleton.channels, strict=True
        ):
            local = np.eye(4)
            local[:3, 3] = offset
            for name in channels:
                if name.endswith("position"):
                    local["XYZ".index(name[0]), 3] = next(numbers)
                else:
                    local[:3, :3] = local[:3, :3] @ turn(name[0], next(numbers))
            matrices.append(local if parent < 0 else matrices[parent] @ local)
        frames.append([matrix[:3, 3] for matrix in matrices])
    return np.array(frames)


def monster(seed, frames=5, tilted=False):
    """Any tree, with any channels in any order, flailing."""
    chance = np.random.default_rng(seed)
    joints = int(chance.integers(1, 9))
    channels = [
        [str(name) for name in chance.permutation(SLIDES + TURNS)[: chance.integers(0, 7)]]
        for _ in range(joints)
    ]
    skeleton = Skeleton(
        [f"j{n}" for n in range(joints)],
        [int(chance.integers(0, n)) if n else -1 for n in range(joints)],
        chance.normal(0, 3, (joints, 3)) * (chance.random((joints, 1)) < 0.8),
        chance.normal(0, 3, (joints, 3)) * (chance.random((joints, 1)) < 0.5),
        channels,
        axes=chance.normal(size=(joints, 4)) if tilted else None,
    )
    values = chance.uniform(-400, 400, (frames, len(skeleton.limits)))
    locks = chance.random(values.shape) < 0.3
    return Motion(skeleton, 30, np.where(locks, 90 * np.round(values / 90), values))


def stroll():
    return load(STROLL)


def throw():
    return load(THROW)


def apart(motion, other):
    """For each frame, the farthest that a joint or an end of one is from the other's."""
    a, b = (
        np.concatenate([p.origins, p.points(range(len(m.skeleton)), m.skeleton.ends)], 1)
        for m in (motion, other)
        for p in [m.placement()]
    )
    return np.linalg.norm(a - b, axis=-1).max(1)


def jolts(motion):
    """The greatest acceleration of any joint, at each frame but the first and last."""
    return np.linalg.norm(np.diff(motion.positions(), 2, 0), axis=-1).max(1)


def close(a, b, tolerance=1e-9):
    np.testing.assert_allclose(a, b, atol=tolerance, rtol=0)
