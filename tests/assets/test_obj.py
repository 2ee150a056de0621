import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assets.samples import BLUE, MTL, OBJ, RED, areas, close, corners, png, refusal, write
from xpy.assets.models import load_model, polygons, textures

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


@pytest.fixture
def load(tmp_path):
    return lambda text: load_model(write(tmp_path / "a.obj", text), "z")


@pytest.fixture
def painted(tmp_path, load):
    """The sample, with these lines as its material."""

    def paint(lines, header=""):
        write(tmp_path / "chair.mtl", f"{header}\nnewmtl rosé\n{lines}\n")
        return load(OBJ)

    return paint


def outline(points):
    numbers = " ".join(str(n + 1) for n in range(len(points)))
    return "".join(f"v {x} {y} {z}\n" for x, y, z in points) + f"f {numbers}\n"


@pytest.mark.parametrize(
    "face",
    ["1 2 3", "-4 -3 -2", "1/1 2/1 3/1", "1//1 2//1 3//1", "1/1/1 2 3//", "1 2 \\\n 3", "1 2 3 #"],
)
def test_ways_to_write_a_face(load, face):
    model = load(f"{SQUARE}vt 0 0\nvn 0 0 1\nf {face}\nv 9 9 9\n")
    close(corners(model), [[(0, 0, 0), (1, 0, 0), (1, 1, 0)]])
    close(model.bounds, [(0, 0, 0), (1, 1, 0)])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("f 1 2 5", "vertex 5, but there are 4"),
        ("f 0 1 2", "vertex 0"),
        ("f -5 1 2", "vertex -5"),
        ("f 1 2 3.5", '"3.5" is not a whole number'),
        ("v 1 2", "needs 3 numbers"),
    ],
)
def test_mistakes_give_their_line_even_after_a_folded_one(tmp_path, line, cause):
    error = refusal(write(tmp_path / "a.obj", f"{SQUARE}f 1 2 \\\n3\n{line}\n"))
    assert cause in error.cause
    assert error.line == 7


def test_lesser_faults_are_warnings(load):
    model = load(f"{SQUARE}v nan 0 -1.#IND00\nvt 0 0\nf 1/7 2 3\nf 1 2 5\nsurf 0 1\nf 1 2\n")
    assert len(corners(model)) == 1
    for words in ("line 7 uses a texture", "no position", "NURBS", "line 10 has fewer"):
        assert any(words in warning for warning in model.warnings), words


def test_lines_and_points(load):
    assert corners(load(f"{SQUARE}l 1 2 3\n")).shape == (2, 2, 3)
    assert corners(load(f"{SQUARE}p 1 2\n")).shape == (2, 1, 3)
    assert "drawn as points" in load(SQUARE).warnings[0]


def test_v_is_measured_from_the_top_of_the_picture(load):
    close(load(OBJ).parts[0].mesh.uvs, [(0, 1), (1, 1), (0, 0.25)])


@pytest.mark.parametrize("full", [1, 255])
def test_vertex_colours(load, full):
    mesh = load(f"v 0 0 0 {full} {full / 2} 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").parts[0].mesh
    close(mesh.colors[:2], [(1, 0.214, 0, 1), (1, 1, 1, 1)], 1e-3)


def test_normals_are_smooth_only_within_a_smoothing_group(load):
    roof = "v 0 0 1\nv 0 1 1\nv -1 0 0\nv 1 0 0\ns {}\nf 1 2 3\ns {}\nf 2 1 4\n"
    assert load(roof.format("off", "off")).parts[0].mesh.normals is None
    close(load(roof.format(1, 1)).parts[0].mesh.normals[:2], [(0, 0, 1)] * 2)
    close(load(roof.format(1, 2)).parts[0].mesh.normals[:, 2], [0.5**0.5] * 6)


@settings(max_examples=60)
@given(st.lists(st.integers(1, 20), min_size=4, max_size=30), st.integers(0, 2), st.booleans())
def test_a_concave_face_is_covered_exactly_once(tmp_path_factory, radii, axis, backward):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False) * (-1 if backward else 1)
    points = np.roll([np.cos(angles) * radii, np.sin(angles) * radii, 0 * angles], axis, 0).T
    whole = np.cross(points, np.roll(points, -1, 0)).sum(0) / 2
    path = write(tmp_path_factory.getbasetemp() / "star.obj", outline(points))
    pieces = areas(load_model(path, "z"))
    close(pieces.sum(0), whole, 1e-3)
    close(abs(pieces).sum(), abs(whole).sum(), 1e-3)


def test_a_hole_joined_to_its_outline_stays_open(load):
    ring = [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)]
    close(abs(areas(load(outline([(x, y, 0) for x, y in ring])))).sum(), 8)


def test_the_limit_on_a_concave_face(tmp_path):
    count = polygons.MAX_CONCAVE_CORNERS
    saw = [(x, x % 2, 0) for x in range(count)] + [(count / 2, 9, 0)]
    assert "limit of 4,000 corners" in refusal(write(tmp_path / "a.obj", outline(saw))).cause


def test_each_material_is_one_part(tmp_path, load):
    write(tmp_path / "a.mtl", "newmtl red\nKd 1 0 0\nnewmtl Deep Blue\nKd 0 0 1\n")
    faces = "usemtl red\nf 1 2 3\nusemtl deep_blue\nf 1 3 4\nusemtl red\nf 2 3 4\n"
    model = load(f"mtllib renamed.mtl\n{SQUARE}{faces}")
    counts = {part.material.color: len(part.mesh.faces) for part in model.parts}
    assert {tuple(np.round(color)): n for color, n in counts.items()} == {
        (1, 0, 0, 1): 2,
        (0, 0, 1, 1): 1,
    }
    assert model.warnings == ()


@pytest.mark.parametrize(
    ("lines", "field", "value"),
    [
        ("Kd 1 0.5 0", "color", (1, 0.214, 0, 1)),
        ("KD 255 127,5 0 # orange", "color", (1, 0.214, 0, 1)),
        ("d 0.25", "color", (1, 1, 1, 0.25)),
        ("Tr 0.25", "color", (1, 1, 1, 0.75)),
        ("Tr 1", "color", (1, 1, 1, 1)),
        ("Ke 1 0 0", "emissive", (1, 0, 0)),
        ("Ns 250", "roughness", 0.5),
        ("Ns 250\nPr 0.1", "roughness", 0.1),
        ("Pm 1", "metallic", 1),
    ],
)
def test_material_settings(painted, lines, field, value):
    material = painted(lines).parts[0].material
    close(getattr(material, field), value, 1e-3)
    assert (material.alpha == "blend") == (material.color[3] < 1)


def test_blender_writes_linear_colours(painted):
    assert painted("Kd 1 0.5 0", "# Blender 4.2").parts[0].material.color == (1, 0.5, 0, 1)


def test_faults_in_materials_are_warnings_that_name_the_file(tmp_path, load, painted):
    assert '"chair.mtl" is missing' in load(OBJ).warnings[0]
    write(tmp_path / "chair.mtl", "")
    assert '"chair.mtl" is left out: it is empty' in load(OBJ).warnings[0]
    write(tmp_path / "chair.mtl", MTL.replace("rosé", "other"))
    assert '"rosé" is not in' in load(OBJ).warnings[0]
    assert painted("Kd pink").warnings == ('line 3 of "chair.mtl" has "pink" where numbers belong',)
    assert '"oak.png" is missing' in painted("map_Kd oak.png").warnings[0]
    write(tmp_path / "oak.png", png([[RED] * 9] * 9)[:50])
    assert '"oak.png" is left out: it is damaged' in painted("map_Kd oak.png").warnings[0]


@pytest.mark.parametrize(
    "name", ["Old Oak.png", "C:\\Users\\jo\\OLD OAK.PNG", '"old oak.tga"', "-bm 1 old oak.png # x"]
)
@pytest.mark.parametrize("folder", [".", "Textures"])
def test_a_texture_is_found_near_the_model(tmp_path, painted, name, folder):
    write(tmp_path / folder / "Old Oak.png", png([[RED], [BLUE]]))
    material = painted(f"Kd 0 0 0\nmap_Kd {name}").parts[0].material
    assert np.array_equal(material.texture.image.pixels, [[RED], [BLUE]])
    assert material.color == (1, 1, 1, 1)


def test_texture_options_cutouts_and_bumps(tmp_path, painted):
    write(tmp_path / "leaf.png", png([[RED, RED]]))
    write(tmp_path / "grey.png", png([[255, 0]]))
    write(tmp_path / "blue.png", png([[(128, 128, 255)]]))
    lines = "map_Kd -s 2 3 -o 0.5 0 -clamp on leaf.png\nmap_d grey.png\nbump -bm 2 {}.png"
    material = painted(lines.format("blue")).parts[0].material
    assert material.texture.image.pixels.tolist() == [[[255, 0, 0, 255], [255, 0, 0, 0]]]
    assert material.texture.transform == ((2, 0, 0.5), (0, 3, -2))
    assert (material.alpha, material.texture.wrap) == ("mask", ("clamp", "clamp"))
    assert material.normal_texture and material.normal_scale == 2
    assert painted(lines.format("grey")).parts[0].material.normal_texture is None


def test_textures_past_the_limit_are_left_out(tmp_path, monkeypatch, painted):
    monkeypatch.setattr(textures, "MAX_TEXTURE_PIXELS", 1)
    for name in "ab":
        write(tmp_path / f"{name}.png", png([[RED]]))
    model = painted("map_Kd a.png\nmap_Ke b.png")
    assert model.parts[0].material.texture and not model.parts[0].material.emissive_texture
    assert "pass the limit" in model.warnings[0]
