"""The built-in shapes, each filling a cube of side 1 about the origin."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from xpy.geometry.arrays import Array
from xpy.geometry.mesh import Mesh
from xpy.geometry.rotations import about, normalized

_SQUARE = np.array([[-0.5, -0.5, 0], [0.5, -0.5, 0], [0.5, 0.5, 0], [-0.5, 0.5, 0]])
_SQUARE_UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
_SIDES = about((0, 0, 1), [0, 90, 180, 270]).round()
_FRONT = _SQUARE[:, [0, 2, 1]] - (0, 0.5, 0)
_BOTTOM = _SQUARE * (1, -1, 1) - (0, 0, 0.5)


@cache
def shape(name: str, sides: int = 48) -> Mesh:
    """The mesh of an object's `shape`, "wirebox" or "wiresphere", 1 across and centred.

    A round one has that many sides.
    """
    if not 4 <= sides <= 1024:
        raise ValueError("a round shape has from 4 to 1,024 sides")
    return _ROUND[name](sides) if name in _ROUND else _SQUARED[name]()


def _plane() -> Mesh:
    return _polygon(_SQUARE, _SQUARE_UVS)


def _box() -> Mesh:
    faces = [*(_FRONT @ turn.T for turn in _SIDES), _SQUARE + np.array((0, 0, 0.5)), _BOTTOM]
    return _joined(*(_polygon(face, _SQUARE_UVS) for face in faces))


def _pyramid() -> Mesh:
    front = np.array([_FRONT[0], _FRONT[1], (0, 0, 0.5)])
    sides = (_polygon(front @ turn.T, [[0.0, 1.0], [1.0, 1.0], [0.5, 0.0]]) for turn in _SIDES)
    return _joined(*sides, _polygon(_BOTTOM, _SQUARE_UVS))


def _sphere(sides: int) -> Mesh:
    latitude = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 1)
    normals = np.stack([np.cos(latitude), np.sin(latitude)], 1).round(12)
    return _lathe(normals / 2, normals, sides)


def _cylinder(sides: int) -> Mesh:
    return _joined(
        _lathe([[0.5, -0.5], [0.5, 0.5]], [[1, 0]] * 2, sides),
        _disc(-0.5, sides),
        _disc(0.5, sides),
    )


def _cone(sides: int) -> Mesh:
    # Rings crowd toward the tip, where long triangles would show as stripes.
    radii = np.array([0.5, 0.25, 0.1, 0.03, 0])
    profile = np.stack([radii, 0.5 - 2 * radii], 1)
    return _joined(_lathe(profile, normalized([[2, 1]] * len(radii)), sides), _disc(-0.5, sides))


def _wire_box() -> Mesh:
    corners = np.array(list(np.ndindex(2, 2, 2))) - 0.5
    edges = [(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit]
    return Mesh(corners, np.array(edges))


def _wire_sphere(sides: int) -> Mesh:
    ring = np.column_stack([_circle(sides)[:-1] / 2, np.zeros(sides)])
    edges = np.column_stack([np.arange(sides), np.roll(np.arange(sides), 1)])
    return Mesh(
        np.concatenate([np.roll(ring, axis, 1) for axis in range(3)]),
        np.concatenate([edges + axis * sides for axis in range(3)]),
    )


def _circle(sides: int) -> Array:
    """Anticlockwise from +Y round to +Y again, so that a texture's seam is at the back."""
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    return np.stack([-np.sin(angle), np.cos(angle)], 1).round(12)


def _disc(z: float, sides: int) -> Mesh:
    rim = _circle(sides)[:-1] / 2 * (1, np.sign(z))
    return _polygon(np.column_stack([rim, np.full(len(rim), z)]), rim * (1, -np.sign(z)) + 0.5)


def _polygon(corners: Array, uvs: ArrayLike) -> Mesh:
    normal = normalized(np.cross(corners[1] - corners[0], corners[2] - corners[0]))
    fan = [(0, i, i + 1) for i in range(1, len(corners) - 1)]
    return Mesh(corners, np.array(fan), np.tile(normal, (len(corners), 1)), np.asarray(uvs))


def _lathe(profile: ArrayLike, normals: ArrayLike, sides: int) -> Mesh:
    """Turns (radius, z) points, listed from the bottom up, about Z."""

    def turned(pairs: Array) -> Array:
        across = (pairs[:, :1, None] * _circle(sides)).reshape(-1, 2)
        return np.column_stack([across, pairs[:, 1].repeat(sides + 1)])

    outline = np.asarray(profile, float)
    vertices = turned(outline)
    grid = np.arange(len(vertices)).reshape(len(outline), -1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    wide = outline[:, 0] > 0
    faces = np.concatenate([np.stack([a, b, c], -1)[wide[:-1]], np.stack([a, c, d], -1)[wide[1:]]])
    along = np.append(0, np.linalg.norm(np.diff(outline, axis=0), axis=1).cumsum())
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, sides + 1), 1 - along / along[-1]), -1)
    return Mesh(vertices, faces.reshape(-1, 3), turned(np.asarray(normals)), uvs.reshape(-1, 2))


def _joined(*meshes: Mesh) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    faces = np.concatenate([mesh.faces + at for mesh, at in zip(meshes, starts, strict=True)])
    vertices, normals, uvs = (
        np.concatenate([getattr(mesh, name) for mesh in meshes])
        for name in ("vertices", "normals", "uvs")
    )
    return Mesh(vertices, faces, normals, uvs)


_SQUARED = {"box": _box, "pyramid": _pyramid, "plane": _plane, "wirebox": _wire_box}
_ROUND = {"sphere": _sphere, "cylinder": _cylinder, "cone": _cone, "wiresphere": _wire_sphere}
