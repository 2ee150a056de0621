"""Turns glTF's skins, animated nodes and morph targets into one skeleton and its clips."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xpy.assets.animation import Channel, Clip, Outline, Skeleton
from xpy.assets.models.gltf.document import Document, Json
from xpy.assets.models.gltf.tree import PLACEMENTS, Tree
from xpy.assets.models.surface import Surface
from xpy.geometry.arrays import Array
from xpy.geometry.matrices import IDENTITY

_UNMOVED = ((0, 0, 0, 0), (1, 0, 0, 0), (1, 1, 1, 0))


class Rigging:
    """Only animated nodes are bones, with bone 0 to hold the joints that never move."""

    def __init__(self, document: Document, tree: Tree) -> None:
        self._document, self._tree = document, tree
        self._bones = {node: bone for bone, node in enumerate([None, *tree.movers])}
        self._joints: list[tuple[int, Array]] = []
        self._followed: list[int] = []
        self._skins: dict[int, int] = {}
        self._rigid: dict[int, int] = {}
        self._morphs: dict[int, range] = {}
        self._weights: list[float] = []

    def add_morphs(self, node: int, weights: tuple[float, ...]) -> int:
        """Makes room for a node's morph weights, and returns where they start."""
        self._document.draft.count("pieces", len(weights))
        self._morphs[node] = range(len(self._weights), len(self._weights) + len(weights))
        self._weights += weights
        return self._morphs[node].start

    def attach(self, surface: Surface, node: int, copy: Array) -> Surface:
        """The surface in the model's space, with the joints that move it."""
        skin = self._tree.nodes[node].get("skin")
        if skin is not None and surface.joints is not None:
            count = len(self._document.item("skins", skin)["joints"])
            if surface.joints.min(initial=0) < 0 or surface.joints.max(initial=0) >= count:
                raise self._document.draft.damaged("a vertex follows a bone that is not there")
            return replace(surface, joints=surface.joints + self._skin(skin))
        anchor = self._tree.anchors[node]
        surface = replace(surface, joints=None, weights=None)
        if anchor.mover is None:
            return surface.moved(anchor.matrix @ copy)
        # Baking the resting place settles which way a mirrored mesh faces, but one that rests
        # scaled to nothing could not be brought back from there.
        rest = self._tree.placed[anchor.mover]
        if not np.isfinite(rest).all() or not _invertible(rest):
            rest = IDENTITY
        if anchor.mover not in self._rigid:
            self._rigid[anchor.mover] = len(self._joints)
            self._joints.append((self._bones[anchor.mover], np.linalg.inv(rest)))
            self._followed.append(anchor.mover)
        shape = len(surface.vertices), 4
        surface.joints = np.full(shape, self._rigid[anchor.mover], np.int32)
        surface.weights = np.broadcast_to(np.array([1, 0, 0, 0], np.float32), shape)
        return surface.moved(rest @ anchor.matrix @ copy)

    def skeleton(self) -> Skeleton | None:
        if not self._joints and not self._weights:
            return None
        movers = self._tree.movers
        bones = np.concatenate([[_UNMOVED], self._tree.rest[list(movers)]]).reshape(-1, 4)
        return Skeleton(
            parents=np.array([-1, *(self._bones[above.mover] for above in movers.values())]),
            offsets=np.array([IDENTITY, *(above.matrix for above in movers.values())]),
            rest=np.concatenate([bones, np.outer(self._weights, (1, 0, 0, 0))]),
            bones=np.array([bone for bone, _ in self._joints], int),
            binds=np.array([bind for _, bind in self._joints]).reshape(-1, 4, 4),
            outline=self._outline(),
        )

    def _outline(self) -> Outline:
        tree = self._tree
        numbers = {node: number for number, node in enumerate(tree.placed)}
        return Outline(
            names=[str(tree.nodes[node].get("name") or f"node{node}") for node in numbers],
            parents=[numbers.get(tree.parents.get(node, -1), -1) for node in numbers],
            places=np.array([matrix[:3, 3] for matrix in tree.placed.values()]),
            followed=[numbers[node] for node in self._followed],
        )

    def clips(self) -> dict[str, Clip]:
        clips: dict[str, Clip] = {}
        taken: dict[str, int] = {}
        for number, animation in enumerate(self._document.all("animations"), 1):
            name = wanted = str(animation.get("name") or "").strip() or f"animation{number}"
            # Scenefiles ignore case and underscores in names.
            while (key := name.casefold().replace("_", "")) in taken:
                taken[key] += 1
                name = f"{wanted}{taken[key]}"
            taken[key] = 1
            channels = [
                channel
                for source in animation.get("channels", ())
                for channel in self._channels(source["target"], animation, source["sampler"])
            ]
            if channels:
                clips[name] = Clip(channels)
        return clips

    def _skin(self, index: int) -> int:
        """Where a skin's joints start."""
        if index not in self._skins:
            skin = self._document.item("skins", index)
            self._document.draft.count("pieces", len(skin["joints"]))
            binds = np.tile(IDENTITY, (len(skin["joints"]), 1, 1))
            if "inverseBindMatrices" in skin:
                stored = self._document.array(skin["inverseBindMatrices"], 16)[: len(binds)]
                binds[:, :3] = stored.reshape(binds.shape).swapaxes(1, 2)[:, :3]
            self._skins[index] = len(self._joints)
            for node, bind in zip(skin["joints"], binds, strict=True):
                anchor = self._tree.anchors[node]
                self._joints.append((self._bones[anchor.mover], anchor.matrix @ bind))
                self._followed.append(node)
        return self._skins[index]

    def _channels(self, target: Json, animation: Json, index: int) -> Iterator[Channel]:
        document, node, path = self._document, target.get("node"), target.get("path")
        if path in PLACEMENTS and node is not None:
            rows = [3 * self._bones[node] + PLACEMENTS.index(path)]
        elif path == "weights" and self._morphs.get(node if node is not None else -1):
            rows = [3 * len(self._bones) + morph for morph in self._morphs[target["node"]]]
        else:
            if path == "pointer":
                document.draft.warn("its animations of materials, lights or cameras do not play")
            return
        sampler = animation["samplers"][index]
        times = document.array(sampler["input"], 1)[:, 0].astype(float)
        if not len(times):
            return
        document.draft.count("animation keys", len(times) * len(rows))
        method = sampler.get("interpolation", "LINEAR")
        width = 1 if path == "weights" else 4 if path == "rotation" else 3
        stored = document.array(sampler["output"], width)
        stored = stored.reshape(len(times), 3 if method == "CUBICSPLINE" else 1, len(rows), width)
        if not ((abs(times) < 1e9).all() and (abs(stored.astype(float)) < 1e30).all()):
            raise document.draft.damaged("an animation has impossible numbers")
        times = np.maximum.accumulate(times)
        values = np.zeros((*stored.shape[:-1], 4), np.float32)
        values[..., :width] = np.roll(stored, 1, -1) if path == "rotation" else stored
        for column, row in enumerate(rows):
            if method == "CUBICSPLINE":
                yield Channel(row, times, values[:, :, column], "cubic")
            elif method == "STEP":
                yield Channel(row, times, values[:, 0, column], "step")
            else:
                yield Channel(
                    row, times, values[:, 0, column], "spherical" if width == 4 else "linear"
                )


def _invertible(matrix: Array) -> bool:
    """Whether float32 vertices can go through it and back unharmed."""
    largest, _, least = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return bool(least > 1e-3 * max(largest, abs(matrix[:3, 3]).max(), 1e-3))
