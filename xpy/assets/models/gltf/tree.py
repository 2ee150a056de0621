"""A glTF file's nodes: which are shown, where they stand, and which of them move."""

from dataclasses import dataclass

import numpy as np

from xpy.assets.models.gltf.document import Document, Json, extension
from xpy.geometry.arrays import Array
from xpy.geometry.matrices import IDENTITY, compose, nearest_rotation
from xpy.geometry.rotations import from_quaternion, to_quaternion

PLACEMENTS = ("translation", "rotation", "scale")
"""In the order of a bone's rows in a skeleton's state."""
_COPY_DEFAULTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


@dataclass
class Anchor:
    """Where a node is, in terms of what moves it."""

    mover: int | None
    """The nearest animated node at or above it."""
    matrix: Array
    """From the node to that one, or to the model if there is none."""


class Tree:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.nodes = document.all("nodes")
        document.draft.count("pieces", len(self.nodes))
        self.parents: dict[int, int] = {}
        for number, node in enumerate(self.nodes):
            for child in node.get("children", ()):
                document.item("nodes", child)
                if self.parents.setdefault(child, number) != number:
                    raise document.draft.damaged("one of its objects has two parents")
        self._roots = [number for number in range(len(self.nodes)) if number not in self.parents]
        order = self._below(self._roots, hidden=True)
        if len(order) < len(self.nodes):
            raise document.draft.damaged("one of its objects is inside itself")

        animated = {
            channel["target"].get("node")
            for animation in document.all("animations")
            for channel in animation.get("channels", ())
            if channel["target"].get("path") in PLACEMENTS
        }
        self.rest = np.array([self._rest(node) for node in self.nodes]).reshape(-1, 3, 4)
        """(N, 3, 4) each node's rows of a skeleton's state."""
        local = compose(self.rest[:, 0, :3], from_quaternion(self.rest[:, 1]), self.rest[:, 2, :3])
        self.placed: dict[int, Array] = {}
        """From each node to the model, at rest."""
        self.anchors: dict[int, Anchor] = {}
        self.movers: dict[int, Anchor] = {}
        """Where the parent of each animated node is, parents first."""
        for number in order:
            if "matrix" in self.nodes[number]:
                matrix = document.numbers(self.nodes[number], "matrix", *IDENTITY.flat)
                local[number, :3] = np.reshape(matrix, (4, 4)).T[:3]
                if number in animated:
                    self.rest[number] = _decomposed(local[number])
            parent = self.parents.get(number, -1)
            above = self.anchors.get(parent) or Anchor(None, IDENTITY)
            self.placed[number] = self.placed.get(parent, IDENTITY) @ local[number]
            if number in animated:
                self.movers[number], self.anchors[number] = above, Anchor(number, IDENTITY)
            else:
                self.anchors[number] = Anchor(above.mover, above.matrix @ local[number])

    def shown(self) -> list[int]:
        """The nodes of the scene that the file opens with."""
        document = self._document
        if not document.all("scenes"):
            return self._below(self._roots)
        roots = document.item("scenes", document.json.get("scene", 0)).get("nodes", [])
        for root in roots:
            document.item("nodes", root)
        return self._below(roots)

    def copies(self, node: Json) -> Array:
        """(C, 4, 4) where the copies of a node's mesh stand within it."""
        attributes = (extension(node, "EXT_mesh_gpu_instancing") or {}).get("attributes", {})
        if not attributes:
            return IDENTITY[None]
        translate, rotate, scale = (
            self._document.array(attributes[name], len(default))
            if name in attributes
            else np.array([default])
            for name, default in _COPY_DEFAULTS.items()
        )
        self._document.draft.count("pieces", max(len(translate), len(rotate), len(scale)))
        return compose(translate, from_quaternion(np.roll(rotate, 1, 1)), scale)

    def _below(self, roots: list[int], hidden: bool = False) -> list[int]:
        found: dict[int, None] = {}
        waiting = roots[::-1]
        while waiting:
            node = self.nodes[number := waiting.pop()]
            visible = (extension(node, "KHR_node_visibility") or {}).get("visible", True)
            if number not in found and (visible or hidden):
                found[number] = None
                waiting += node.get("children", [])[::-1]
        return list(found)

    def _rest(self, node: Json) -> tuple[tuple[float, ...], ...]:
        numbers = self._document.numbers
        x, y, z, w = numbers(node, "rotation", 0, 0, 0, 1)
        translate, scale = numbers(node, "translation", 0, 0, 0), numbers(node, "scale", 1, 1, 1)
        return (*translate, 0), (w, x, y, z), (*scale, 0)


def _decomposed(matrix: Array) -> Array:
    rotation = nearest_rotation(matrix[:3, :3])
    scale = np.diagonal(rotation.T @ matrix[:3, :3])
    return np.array([(*matrix[:3, 3], 0), to_quaternion(rotation), (*scale, 0)])
