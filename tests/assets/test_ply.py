import numpy as np
import pytest

from assets.samples import (
    PLY,
    RED,
    TRIANGLE,
    areas,
    binary_ply,
    close,
    corners,
    png,
    refusal,
    write,
)
from xpy.assets.models import load_model

XYZ = "float x, float y, float z"
CORNERS = "list uchar int vertex_indices"
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]


@pytest.fixture
def load(tmp_path):
    """Each element is its properties and its rows."""

    def load_elements(comment="", **elements):
        lines = ["ply", "format ascii 1.0", f"comment {comment}"]
        for name, (properties, rows) in elements.items():
            lines += [f"element {name} {len(rows)}"]
            lines += [f"property {each}" for each in properties.split(", ")]
        lines += ["end_header"]
        lines += [" ".join(map(str, row)) for _, rows in elements.values() for row in rows]
        return load_model(write(tmp_path / "a.ply", "\n".join(lines)))

    return load_elements


@pytest.mark.parametrize("order", "<>")
def test_binary_faces_of_different_sizes(tmp_path, order):
    data = binary_ply(order, [(0, 1, 2), (0, 1, 2, 3), (3, 2, 1)], SQUARE)
    close(areas(load_model(write(tmp_path / "a.ply", data)))[:, 2], [0.5, 0.5, 0.5, -0.5])


@pytest.mark.parametrize(("kind", "full"), [("uchar", 255), ("ushort", 65535), ("float", 1)])
def test_a_point_cloud_with_colours(load, kind, full):
    properties = f"{XYZ}, float quality, {kind} red, {kind} green, {kind} blue"
    model = load(vertex=(properties, [(1, 2, 3, 9, full, 0, 0)]))
    close(corners(model), [[(1, 2, 3)]])
    close(model.parts[0].mesh.colors, [(1, 0, 0, 1)])


def test_face_colours_do_not_run_together(load):
    faces = [(3, 0, 1, 2, 255, 0, 0), (3, 0, 2, 3, 0, 0, 255)]
    model = load(vertex=(XYZ, SQUARE), face=(f"{CORNERS}, uchar r, uchar g, uchar b", faces))
    mesh = model.parts[0].mesh
    close(mesh.colors[mesh.faces], [[(1, 0, 0, 1)] * 3, [(0, 0, 1, 1)] * 3])


def test_a_scan_with_a_texture(tmp_path, load):
    write(tmp_path / "my scan.png", png([[RED]]))
    face = f"{CORNERS}, list uchar float texcoord", [(3, 0, 1, 2, 6, 0, 0, 1, 0, 1, 0.75)]
    (part,) = load("TextureFile my scan.png", vertex=(XYZ, SQUARE), face=face).parts
    close(part.mesh.uvs, [(0, 1), (1, 1), (1, 0.25)])
    assert np.array_equal(part.material.texture.image.pixels, [[RED]])


def test_strips_all_face_one_way(load):
    model = load(vertex=(XYZ, SQUARE), tristrips=(CORNERS, [(8, 0, 1, 3, 2, -1, 0, 1, 2)]))
    close(areas(model)[:, 2], [0.5] * 3)


def test_edges(load):
    model = load(vertex=(XYZ, SQUARE), edge=("int vertex1, int vertex2", [(0, 2)]))
    close(corners(model), [[(0, 0, 0), (1, 1, 0)]])


def test_rows_need_not_have_a_line_each(tmp_path):
    text = PLY.replace("0 0 0\n1.5 0 0\n", "0 0 0 1.5 0 0 ")
    close(corners(load_model(write(tmp_path / "a.ply", text))), [TRIANGLE])


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        ("float y", "flaot y", "header makes no sense", 6),
        ("1.5 0 0\n", "1.5 0\n0 ", "needs 3 numbers, not 2", 12),
        ("3 0 1 2", "3 0 1 2 2", "needs 4 numbers, not 5", 14),
        ("3 0 1 2", "3 0 1 3", "vertex that is not there", 14),
        ("3 0 1 2", "3 0 1.5 2", "vertex that is not there", 14),
        ("3 0 1 2", "3 0 1 2\n3 2 1 0", "more numbers than its header", 15),
    ],
)
def test_mistakes_give_their_line(tmp_path, old, new, cause, line):
    error = refusal(write(tmp_path / "a.ply", PLY.replace(old, new)))
    assert cause in error.cause
    assert error.line == line
