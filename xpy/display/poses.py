"""Packs every row's joints and morph weights into one table."""

from collections import Counter

import numpy as np

from xpy.assets.model import Pose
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
        resting: dict[int, Pose | None] = {}
        for row in self._posable:
            pose = drawings.poses.get(row)
            if pose is None:
                key = int(drawings.model[row])
                if key not in resting:
                    resting[key] = drawings.models[key].rest_pose
                pose = resting[key]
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
