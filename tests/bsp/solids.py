"""Solids beside their manifold3d twins, and checks that the two agree."""

import numpy as np
import pytest
from manifold3d import Manifold

from xpy.bsp import Solid

SAME = np.eye(4)
TWINS = {
    "add": lambda a, b: a + b,
    "intersect": lambda a, b: a ^ b,
    "subtract": lambda a, b: a - b,
    "toggle": lambda a, b: (a - b) + (b - a),
}


def arrays(twin):
    mesh = twin.to_mesh64()
    return np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, np.int64)


def solid(twin, entity=1, **options):
    return Solid.from_mesh(*arrays(twin), entity, **options)


def joined(*meshes):
    """Several (vertices, triangles) as one, with nothing united."""
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    triangles = [mesh[1] + start for mesh, start in zip(meshes, starts, strict=False)]
    return np.concatenate([vertices for vertices, _ in meshes]), np.concatenate(triangles)


def box(low, high):
    return Manifold.cube(np.subtract(high, low)).translate(low)


def cube(side=1.0):
    return Manifold.cube((side, side, side), True)


def rod(radius=0.15, length=0.6, sides=16):
    return Manifold.cylinder(length, radius, radius, sides, True)


def ring():
    return Manifold.revolve(Manifold.sphere(0.2, 8).slice(0).translate((0.45, 0)), 10)


def shapes():
    """Convex, dented, pierced, hollow and in two parts; each about 1 across."""
    return [
        cube(),
        rod(0.3, 1.4, 7),
        Manifold.sphere(0.6, 16),
        ring(),
        cube() - box((0, 0, -1), (1, 1, 1)),
        cube() - rod(0.25, 2, 9),
        cube(1.1) - cube(0.7),
        cube(0.4).translate((0.4, 0, 0)) + Manifold.sphere(0.3, 8).translate((-0.4, 0, 0)),
    ]


def place(at=(0, 0, 0), turn=None, scale=1.0):
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) if turn is None else turn) * scale
    matrix[:3, 3] = at
    return matrix


def rotation(random, angle=None):
    """Any rotation, or a small one of about that angle."""
    half = np.cross(random.normal(0, 1 if angle is None else angle / 2, 3), np.eye(3))
    return np.linalg.solve(np.eye(3) - half, np.eye(3) + half)


def pose(random, spread=0.4):
    return place(random.uniform(-spread, spread, 3), rotation(random))


def moved(twin, matrix):
    return twin.transform(matrix[:3])


def crosses(triangles):
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def area(triangles):
    return np.linalg.norm(crosses(triangles), axis=1).sum() / 2


def enclosed(triangles, about=(0, 0, 0)):
    return ((triangles[:, 0] - about) * crosses(triangles)).sum() / 6


def soup(made):
    vertices, triangles = made.to_mesh()
    return vertices[triangles]


def assert_sound(made, size=1.0):
    """The faces close up, and the tree is solid just behind each and empty just before it."""
    triangles = soup(made)
    normals = crosses(triangles)
    assert np.abs(normals.sum(0)).max() <= 1e-7 * size**2
    areas = np.linalg.norm(normals, axis=1)
    large = areas > 1e-4 * size**2
    points = [0.31, 0.33, 0.36] @ triangles[large]
    step = normals[large] / areas[large, None] * 1e-7 * size
    assert made.contains(points - step).all()
    assert not made.contains(points + step).any()


def assert_agrees(made, twin, size=1.0):
    assert made.volume == pytest.approx(twin.volume(), rel=1e-6, abs=1e-12 * size**3)
    assert_sound(made, size)
