"""Which faces of a part stop light, and where they are."""

import numpy as np

from xpy.assets.material import Texture
from xpy.assets.model import Part, Pose
from xpy.display.looks import Form
from xpy.display.poses import posed
from xpy.geometry.arrays import Array

LEAST_OPACITY = 0.5

# Where a face is tried for holes, as weights of its corners.
_PROBES = np.concatenate([np.eye(3) * 0.85 + 0.05, 0.475 - np.eye(3) * 0.425, [[1 / 3] * 3]])


class Outline:
    def __init__(self, part: Part) -> None:
        self.part = part
        self.posable = Form.of(part.mesh).posable
        self.faces = _solid_faces(part)

    def placed(self, matrices: Array, pose: Pose | None = None) -> Array:
        """Its triangles in the world, (n, 3, 3), for each of (m, 4, 4) matrices in turn."""
        points = posed(self.part, pose).astype(np.float64)
        with np.errstate(all="ignore"):
            world = points @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
        triangles: Array = np.take(world, self.faces, axis=1).reshape(-1, 3, 3)
        return triangles


def _solid_faces(part: Part) -> Array:
    """A face with holes casts nothing, since a leaf would otherwise cast its whole card."""
    mesh, material = part.mesh, part.material
    if material.unlit or mesh.faces.shape[1] != 3:
        return np.zeros((0, 3), np.int32)
    if material.alpha == "opaque":
        return mesh.faces
    opacity = np.full((len(mesh.faces), len(_PROBES)), float(material.color[3]))
    if mesh.colors is not None:
        opacity *= mesh.colors[mesh.faces, 3] @ _PROBES.T
    if texture := material.texture:
        uvs = mesh.second_uvs if texture.second_uvs and mesh.second_uvs is not None else mesh.uvs
        opacity *= _alpha(texture, np.zeros(2) if uvs is None else _PROBES @ uvs[mesh.faces])
    least = material.alpha_cutoff if material.alpha == "mask" else LEAST_OPACITY
    return np.asarray(mesh.faces[(opacity >= least).all(axis=1)])


def _alpha(texture: Texture, uvs: Array) -> Array:
    pixels, places = texture.image.pixels, []
    for (u, v, shift), wrap, size in zip(
        texture.transform, texture.wrap, pixels.shape[1::-1], strict=True
    ):
        share = uvs[..., 0] * u + uvs[..., 1] * v + shift
        share = (
            share % 1 if wrap == "repeat" else 1 - abs(share % 2 - 1) if wrap == "mirror" else share
        )
        places.append(np.clip(share * size, 0, size - 1).astype(int))
    return np.asarray(pixels[places[1], places[0], 3] / 255)
