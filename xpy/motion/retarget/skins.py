"""The named joints of a skinned glTF, which a Model leaves out because drawing needs none."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xpy.assets.model import Model
from xpy.assets.models.draft import MAX_BYTES, Draft
from xpy.assets.models.gltf.document import Document
from xpy.assets.models.gltf.tree import Tree
from xpy.assets.reading import read_asset
from xpy.geometry.arrays import Array
from xpy.geometry.rotations import Y_UP_TO_Z_UP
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
    """Raises MotionError for a model with no joints, and AssetError if its file has gone."""
    path, pose = model.path, model.rest_pose
    is_gltf = path is not None and path.suffix.lower() in (".glb", ".gltf")
    if path is None or not is_gltf or pose is None or not len(pose.joints):
        raise MotionError("it has no skeleton; export it as glTF with its armature and skin")
    document = Document(read_asset(path, MAX_BYTES), Draft(path))
    tree = Tree(document)
    posed = _posed_nodes(document, tree)
    if len(posed) != len(pose.joints):
        raise MotionError("its file has changed since it was read")
    above = {child: n for n, node in enumerate(tree.nodes) for child in node.get("children", ())}
    wanted = set(posed)
    for node in posed:
        # A node between two joints carries the lower one, though no vertex follows it.
        line = [node]
        while line[-1] in above:
            line.append(above[line[-1]])
        wanted.update(line[: max(n for n, each in enumerate(line) if each in wanted)])
    nodes = [node for node in tree.placed if node in wanted]
    numbers = {node: number for number, node in enumerate(nodes)}
    names = distinct([str(tree.nodes[node].get("name") or f"node{node}") for node in nodes], "#")
    parents = tuple(numbers.get(above.get(node, -1), -1) for node in nodes)
    rest = np.array([tree.placed[node][:3, 3] for node in nodes])
    rest = rest @ Y_UP_TO_Z_UP.T if model.up == "y" else rest
    rig = Rig(names, parents, rest, np.zeros_like(rest), name_map)
    return Skin(rig, np.array([numbers[node] for node in posed]), pose.joints)


def _posed_nodes(document: Document, tree: Tree) -> list[int]:
    """The node behind each joint of a pose, in the order in which the glTF reader adds them."""
    users: dict[int, list[int]] = {}
    for number in tree.shown():
        if "mesh" in tree.nodes[number]:
            users.setdefault(tree.nodes[number]["mesh"], []).append(number)
    groups: dict[tuple[str, int], list[int]] = {}
    for mesh, nodes in users.items():
        for primitive in document.item("meshes", mesh).get("primitives", ()):
            given = primitive["attributes"].keys()
            for node in nodes if "POSITION" in given else ():
                skin, mover = tree.nodes[node].get("skin"), tree.anchors[node].mover
                if skin is not None and {"JOINTS_0", "WEIGHTS_0"} <= given:
                    groups["skin", skin] = document.item("skins", skin)["joints"]
                elif mover is not None:
                    groups["rigid", mover] = [mover]
    return [node for group in groups.values() for node in group]
