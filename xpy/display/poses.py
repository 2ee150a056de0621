"""Packs every row's joints and morph weights into one table."""

from collections import Counter

import numpy as np

from xpy.assets.model import Part, Pose
from xpy.display.pieces import Entry
from xpy.display.tables import Table
from xpy.geometry.arrays import Array
from xpy.world.frame import Drawings


class Poses:
    """The table starts with a texel a row: where its joints are, how many, and so for weights.

    A joint is three texels, the top rows of its matrix, and a weight is one.
    """

    def __init__(self) -> None:
        self.table = Table()
        self._posable: Counter[int] = Counter()

    def refile(self, gone: list[Entry], come: list[Entry]) -> bool:
        """Notes which rows can be posed, and says whether any of those changed."""
        left, joined = (
            Counter(entry.row for entry in entries if entry.piece.look.form.posable)
            for entries in (gone, come)
        )
        if not (left or joined):
            return False
        self._posable = self._posable - left + joined
        return True

    def write(self, drawings: Drawings) -> None:
        if not self._posable:
            return
        index = np.zeros((max(self._posable) + 1, 4), np.float32)
        blocks: list[Array] = [index]
        end = len(index)
        places: dict[Pose, tuple[int, int, int, int]] = {}
        for row in self._posable:
            pose = pose_of(drawings, row)
            if pose is None:
                continue
            if pose not in places:
                joints, weights = len(pose.joints), len(pose.morphs)
                places[pose] = end, joints, end + 3 * joints, weights
                blocks.append(pose.joints[:, :3].reshape(-1, 4))
                blocks.append(pose.morphs.repeat(4).reshape(-1, 4))
                end += 3 * joints + weights
            index[row] = places[pose]
        self.table.write(np.concatenate(blocks, dtype=np.float32))


def pose_of(drawings: Drawings, row: int) -> Pose | None:
    return drawings.poses.get(row) or drawings.models[int(drawings.model[row])].rest_pose


def posed(part: Part, pose: Pose | None) -> Array:
    """Its vertices as glsl/pose.glsl has them, which forgives a pose that is too short."""
    mesh = part.mesh
    if pose and mesh.joints is not None:
        joints = pose.joints if len(pose.joints) else np.eye(4)[None]
        pose = Pose(joints.take(range(mesh.joints.max() + 1), 0, mode="clip"), pose.morphs)
    if pose and mesh.morph_vertices is not None:
        lacking = np.zeros(part.first_morph + len(mesh.morph_vertices))
        pose = Pose(pose.joints, np.append(pose.morphs, lacking))
    return part.vertices(pose)
