import numpy as np
import pytest

from assets.samples import TRIANGLE, close
from xpy.geometry.mesh import Mesh


def test_a_mesh_never_changes():
    vertices = TRIANGLE.astype(np.float32)
    mesh = Mesh(vertices, [[0, 1, 2]])
    vertices[:] = 9
    close(mesh.bounds, [(0, 0, -3.25), (1.5, 2.5, 0)])
    with pytest.raises(ValueError, match="read-only"):
        mesh.vertices[0] = 1
    assert mesh.key != Mesh(TRIANGLE, [[0, 1, 2]]).key


def test_an_empty_mesh_has_bounds():
    close(Mesh(np.zeros((0, 3)), np.zeros((0, 3))).bounds, np.zeros((2, 3)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"faces": [[0, 1, 3]]}, "not among the mesh's 3"),
        ({"faces": [[0, 1, -1]]}, "not among"),
        ({"faces": [[0, 1, 2, 0]]}, "3 vertices each"),
        ({"faces": [0, 1, 2]}, "faces need the shape"),
        ({"uvs": [[0, 0]]}, r"uvs need the shape \(3, 2\)"),
        ({"morph_vertices": TRIANGLE}, "morph_vertices need"),
        ({"vertices": TRIANGLE * 1e99}, "not finite"),
    ],
)
def test_faults_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        Mesh(**{"vertices": TRIANGLE, "faces": [[0, 1, 2]]} | change)
