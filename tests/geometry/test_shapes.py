from math import pi

import numpy as np
import pytest

from assets.samples import close
from xpy.geometry.rotations import normalized
from xpy.geometry.shapes import shape

VOLUMES = {"box": 1, "sphere": pi / 6, "cylinder": pi / 4, "cone": pi / 12, "pyramid": 1 / 3}


@pytest.mark.parametrize("name", [*VOLUMES, "wirebox", "wiresphere", "plane"])
def test_each_fills_the_unit_cube_and_is_made_once(name):
    corner = np.array([0.5, 0.5, 0 if name == "plane" else 0.5])
    close(shape(name).bounds, [-corner, corner])
    assert shape(name) is shape(name)


@pytest.mark.parametrize("name", VOLUMES)
def test_solids_are_closed_and_face_outward(name):
    mesh = shape(name)
    a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
    across = np.cross(b - a, c - a)
    close(across.sum(0), 0)
    assert (a * across).sum() / 6 == pytest.approx(VOLUMES[name], rel=0.01)
    assert (mesh.normals[mesh.faces] * normalized(across)[:, None]).sum(2).min() > 0.99


@pytest.mark.parametrize("name", [*VOLUMES, "plane"])
def test_pictures_are_upright_and_not_mirrored(name):
    mesh = shape(name)
    assert 0 <= mesh.uvs.min() <= mesh.uvs.max() <= 1
    a, b, c = mesh.uvs[mesh.faces].swapaxes(0, 1)
    assert (np.linalg.det(np.stack([b - a, c - a], 1)) < 0).all()
    sides = abs(mesh.normals[:, 2]) < 0.9
    if sides.any():
        assert np.corrcoef(mesh.uvs[sides, 1], mesh.vertices[sides, 2])[0, 1] < -0.95


def test_a_wire_box_has_twelve_edges():
    start, end = shape("wirebox").vertices[shape("wirebox").faces].swapaxes(0, 1)
    close(np.linalg.norm(end - start, axis=1), [1] * 12)
