"""A skinned model's joints, as a figure that clips can be fitted to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xpy.assets.model import Model
from xpy.geometry.arrays import Array
from xpy.motion.errors import MotionError
from xpy.motion.retarget.rig import Rig
from xpy.motion.retarget.roles import NameMap
from xpy.motion.skeleton import distinct


class Skin(NamedTuple):
    """A model's pose is `placed[joints] @ binds`, where `placed` moves each joint from rest."""

    rig: Rig
    joints: Array
    binds: Array


@lru_cache(64)
def skin_of(model: Model, name_map: NameMap = ()) -> Skin:
    """Raises MotionError for a model with no joints."""
    if model.skeleton is None or model.rest_pose is None or not len(model.rest_pose.joints):
        raise MotionError("it has no skeleton; export it as glTF with its armature and skin")
    names, above, places, followed = model.skeleton.outline
    wanted = set(followed)
    is_under = [False] * (len(names) + 1)
    for node, parent in enumerate(above):
        is_under[node] = parent in wanted or is_under[parent]
    for node in reversed(range(len(names))):
        # A node between two joints carries the lower one, though no vertex follows it.
        if node in wanted and is_under[node]:
            wanted.add(above[node])
    nodes = sorted(wanted)
    numbers = {node: number for number, node in enumerate(nodes)}
    parents = tuple(numbers.get(above[node], -1) for node in nodes)
    rest = places[nodes]
    rig = Rig(
        distinct([names[n] for n in nodes], "#"), parents, rest, np.zeros_like(rest), name_map
    )
    return Skin(rig, np.array([numbers[node] for node in followed]), model.rest_pose.joints)
