"""What holds for every format."""

import json
import os
import random
import subprocess
import sys
import time

import numpy as np
import pytest

import needs
from assets.samples import (
    DAE,
    EGG,
    MTL,
    OBJ,
    PLY,
    STL,
    STOOD_UP,
    TRIANGLE,
    Gltf,
    binary_ply,
    binary_stl,
    close,
    corners,
    refusal,
    write,
)
from xpy.assets.files import AssetError
from xpy.assets.models import DEAD_SUFFIXES, MODEL_SUFFIXES, draft, load_model

TEXTS = {"a.obj": OBJ, "a.stl": STL, "a.ply": PLY, "a.gltf": Gltf().text()}
BINARIES = {"b.stl": binary_stl(), "b.ply": binary_ply(), "b.glb": Gltf().binary()}
OWN = {name: text.encode() for name, text in TEXTS.items()} | BINARIES
ALL = OWN | {"a.dae": DAE, "a.egg": EGG}
Y_UP = ("a.obj", "a.gltf", "b.glb")
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "spaced": lambda text: text.replace("\n", "  \n\n  ").encode(),
    "unended": lambda text: text.rstrip().encode(),
}


def expected(name):
    return [STOOD_UP if name in Y_UP else TRIANGLE]


def test_every_shared_model_stands_upright_with_its_textures():
    folder = needs.shared("data/models")
    bounds = json.loads((folder / "expected-bounds.json").read_text())
    assert {p.name for p in folder.iterdir() if p.name.endswith(MODEL_SUFFIXES)} == set(bounds)
    models = {name: load_model(folder / name) for name in bounds}
    for name, model in models.items():
        np.testing.assert_allclose(model.bounds, bounds[name], atol=1e-4, rtol=0, err_msg=name)
        assert model.warnings == (), name
    for name in ("BoxTextured.gltf", "Fox.glb", "spider.obj"):
        assert all(part.material.texture for part in models[name].parts), name


def test_the_shared_fox_moves_its_legs_and_stays_on_the_ground():
    fox = load_model(needs.shared("data/models/Fox.glb"))
    assert list(fox.animations) == ["Survey", "Walk", "Run"]
    start, middle, end = (
        fox.vertices(fox.pose("Walk", share * fox.animations["Walk"]))[0] for share in (0, 0.5, 1)
    )
    assert abs(middle - start)[:, 1].max() > 20
    assert abs(middle[:, 2].min()) < 4
    close(end, start, 0.01)


@pytest.mark.parametrize("name", ALL)
def test_each_format_has_its_own_up_axis_which_can_be_overridden(tmp_path, name):
    path = write(tmp_path / "é 椅子" / name.upper(), ALL[name])
    close(corners(load_model(path)), expected(name))
    up, other = ("z", TRIANGLE) if name in Y_UP else ("y", STOOD_UP)
    model = load_model(path, up)
    close(corners(model), [other])
    close(model.bounds, [other.min(0), other.max(0)])
    assert (model.up, model.path) == (up, path)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", TEXTS)
def test_text_is_read_however_it_was_saved(tmp_path, name, saved):
    write(tmp_path / "chair.mtl", SAVED[saved](MTL))
    model = load_model(write(tmp_path / name, SAVED[saved](TEXTS[name])))
    close(corners(model), expected(name))
    assert model.warnings == ()
    assert model.parts[0].material.color[3] == (0.75 if name == "a.obj" else 1)


@pytest.mark.parametrize("name", ["a.obj", "a.stl", "a.ply"])
def test_decimal_commas(tmp_path, name):
    text = TEXTS[name].replace("1.5", "1,5").replace("2.5 -3.25", "2,5 -3,25")
    close(corners(load_model(write(tmp_path / name, text))), expected(name))


@pytest.mark.parametrize("suffix", MODEL_SUFFIXES)
def test_a_file_that_is_no_model_is_named_with_the_cause(tmp_path, suffix):
    path = tmp_path / f"chair{suffix}"
    assert "no such file" in refusal(path).cause
    for contents, cause in {
        b"": "empty",
        b" \r\n": "empty",
        b"version https://git-lfs.example/spec/v1\n": "git lfs pull",
        b"\n<!DOCTYPE html>": "web page",
        b"PK\3\4": "zip archive",
        random.Random(1).randbytes(500): "export it",
    }.items():
        assert cause in refusal(write(path, contents)).cause
    path.unlink()
    path.mkdir()
    assert "folder" in refusal(path).cause


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_instead_of_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.obj")
    assert "not an ordinary file" in refusal(tmp_path / "a.obj").cause


@pytest.mark.parametrize(
    ("name", "advice"),
    [("a.blend", "Blender"), ("a.mtl", ".obj"), ("a.usdz", ".usdz files"), ("a", "no suffix")]
    + [(f"a{suffix}", "under the same name") for suffix in DEAD_SUFFIXES],
)
def test_other_formats_get_advice(tmp_path, name, advice):
    assert advice in refusal(write(tmp_path / name, "data")).cause


@pytest.mark.parametrize("name", [*BINARIES, "a.gltf"])
def test_a_file_cut_anywhere_is_refused(tmp_path, name):
    data = OWN[name].rstrip() if name in TEXTS else OWN[name]
    for length in range(20, len(data), 3):
        assert "cut short" in refusal(write(tmp_path / name, data[:length])).cause, length


@pytest.mark.parametrize(
    ("name", "after"),
    [("a.obj", "2/2"), ("a.stl", "1.5"), ("a.ply", "1.5"), ("a.ply", "3 0 1"), ("a.gltf", '"VEC')],
)
def test_text_that_is_cut_short_says_where_it_stops(tmp_path, name, after):
    text = "".join(TEXTS[name].partition(after)[:2])
    error = refusal(write(tmp_path / name, text))
    assert "cut short" in error.cause
    assert error.line == text.count("\n") + 1


@pytest.mark.parametrize(("name", "line"), [("a.obj", 4), ("a.stl", 5), ("a.ply", 12)])
@pytest.mark.parametrize(("wrong", "cause"), [("1.5x", '"1.5x" is not a number'), ("\0", "text")])
def test_a_bad_number_gives_its_line(tmp_path, name, line, wrong, cause):
    error = refusal(write(tmp_path / name, TEXTS[name].replace("1.5", wrong)))
    assert cause in error.cause
    assert error.line == line


@pytest.mark.parametrize("name", OWN)
def test_damage_gives_a_sound_model_or_an_asset_error(tmp_path, name):
    chance, refused = random.Random(name), 0
    scraps = [b"", b"\n", b"-", b"0", b"9" * 12, b"e99", b"nan", b"/", b"\xff" * 4, b" ", b"\0"]
    for _ in range(200):
        data = bytearray(OWN[name])
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(data))
            data[place : place + chance.choice((0, 1, 1, 4))] = chance.choice(scraps)
        try:
            assert np.isfinite(load_model(write(tmp_path / name, data)).bounds).all()
        except AssetError as error:
            assert error.path == tmp_path / name
            refused += 1
    assert 0 < refused < 200


@pytest.mark.parametrize("name", OWN)
@pytest.mark.parametrize(("kind", "limit"), [("vertices", 2), ("faces", 0)])
def test_every_reader_keeps_to_the_limits(tmp_path, monkeypatch, name, kind, limit):
    monkeypatch.setitem(draft.LIMITS, kind, limit)
    assert f"limit of {limit} {kind}" in refusal(write(tmp_path / name, OWN[name])).cause


def test_huge_files_and_huge_claims_are_refused_at_once(tmp_path):
    gltf = Gltf()
    gltf["accessors"][0] = {"componentType": 5126, "type": "VEC3", "count": 10**10}
    with (tmp_path / "huge.obj").open("wb") as file:
        file.truncate(draft.MAX_BYTES + 1)
    start = time.process_time()
    assert "limit of 1024 MB" in refusal(tmp_path / "huge.obj").cause
    assert "claims more" in refusal(write(tmp_path / "a.glb", gltf.binary())).cause
    assert "cut short" in refusal(write(tmp_path / "a.stl", binary_stl(count=2**32 - 1))).cause
    claim = binary_ply().replace(b"face 1", b"face 99999999999")
    assert "cut short" in refusal(write(tmp_path / "a.ply", claim)).cause
    assert time.process_time() - start < 1


def test_heavy_packages_are_not_imported_until_they_are_used(tmp_path):
    program = """
import pathlib, sys
import xpy.assets.image, xpy.assets.model, xpy.assets.models, xpy.assets.text
for name in sys.argv[1:]:
    xpy.assets.models.load_model(pathlib.Path(name))
print(*sorted({"PIL", "fontTools", "soundfile", "panda3d", "numpy"} & set(sys.modules)))
"""
    paths = [write(tmp_path / name, data) for name, data in (OWN | {"a.egg": EGG}).items()]
    command = [sys.executable, "-c", program, *paths]
    assert subprocess.check_output(command, cwd=needs.ROOT, text=True).split() == ["numpy"]
