"""A model: meshes with their materials, and the animations that pose them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from xpy.assets.material import Material
from xpy.geometry.arrays import Array, new_key
from xpy.geometry.mesh import Mesh


@dataclass(frozen=True)
class Part:
    mesh: Mesh
    material: Material = field(default_factory=Material)
    first_morph: int = 0
    """Where this mesh's morph targets start among a pose's weights."""


@dataclass(frozen=True, eq=False)
class Pose:
    joints: Array
    """(J, 4, 4) matrices that take vertices from where the mesh has them to where they are now."""
    morphs: Array
    """(M,) weights, applied before the joints."""


@dataclass(frozen=True, eq=False)
class Model:
    """A model never changes: outputs know it by its key. It stands upright, with Z up."""

    parts: tuple[Part, ...]
    path: Path | None = None
    up: Literal["y", "z"] = "z"
    """The axis of the file that was taken as up."""
    warnings: tuple[str, ...] = ()
    """What could not be read, such as a missing texture."""
    key: int = field(default_factory=new_key, init=False)

    @property
    def animations(self) -> dict[str, float]:
        """The length of each animation in seconds, by name, in the file's order."""
        return {}

    @property
    def rest_pose(self) -> Pose | None:
        """How it stands when no animation plays. None if it has no joints or morph targets."""
        return None

    def pose(self, animation: str, seconds: float) -> Pose:
        """The pose that far into an animation; its ends hold outside its length."""
        raise KeyError(animation)

    def vertices(self, pose: Pose | None = None) -> list[Array]:
        """The vertices of each part, in that pose or else at rest."""
        return [part.mesh.vertices for part in self.parts]

    @cached_property
    def bounds(self) -> Array:
        """The low and the high corner, at rest."""
        points = np.concatenate([np.zeros((0, 3)), *self.vertices()])
        return np.array([points.min(0), points.max(0)]) if len(points) else np.zeros((2, 3))
