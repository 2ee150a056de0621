"""The formats that are read in a child process, which makes each load slow."""

import struct
import zlib

import numpy as np
import pytest
from panda3d import core

from assets.samples import (
    BLUE,
    DAE,
    EGG,
    RED,
    STOOD_UP,
    TRIANGLE,
    close,
    corners,
    png,
    refusal,
    write,
)
from xpy.assets.models import collada, load_model, panda


def cut(text, after):
    return "".join(text.partition(after)[:2])


def check_texture(model):
    (part,) = model.parts
    assert np.array_equal(part.material.texture.image.pixels, [[RED], [BLUE]])
    close(part.mesh.uvs[part.mesh.faces], [[(0, 1), (1, 1), (0, 0.25)]])
    assert model.warnings == ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "text"), [("a.dae", DAE), ("a.egg", EGG)], ids=["dae", "egg"])
def test_text_saved_by_notepad(tmp_path, name, text, encoding):
    model = load_model(write(tmp_path / name, text.replace("\n", "\r\n").encode(encoding)))
    close(corners(model), [TRIANGLE])
    close(model.parts[0].material.color, (1, 0.214, 0, 1), 1e-3)


def test_a_dae_gives_its_own_axis_and_unit(tmp_path):
    text = DAE.replace("Z_UP", "Y_UP").replace('meter="1"', 'meter="0.01"')
    close(corners(load_model(write(tmp_path / "a.dae", text))), [STOOD_UP / 100])


def test_a_dae_with_glass_and_a_texture_from_another_computer(tmp_path):
    write(tmp_path / "textures" / "Bois é.png", png([[RED], [BLUE]]))
    image = '<image id="oak"><init_from>file:///C:/old/Bois%20%C3%A9.png</init_from></image>'
    text = DAE.replace("</asset>", f"</asset><library_images>{image}</library_images>")
    text = text.replace("<color>1 0.5 0 1</color>", '<texture texture="oak" texcoord="UV"/>')
    text = text.replace("</diffuse>", "</diffuse><transparency><float>0.25</float></transparency>")
    model = load_model(write(tmp_path / "a.dae", text))
    check_texture(model)
    close(model.parts[0].material.color, (1, 1, 1, 0.25))
    assert model.parts[0].material.alpha == "blend"


@pytest.mark.parametrize(
    ("mode", "color", "amount", "opacity"),
    [
        ("A_ONE", "1 1 1 0.5", 0.5, 0.25),
        ("RGB_ZERO", "0.75 0.75 0.75 1", 1, 0.25),
        ("RGB_ZERO", "0 0 0 1", 1, None),
        ("A_ONE", "0 0 0 1", 0, None),
    ],
)
def test_the_ways_that_a_dae_says_how_clear_it_is(mode, color, amount, opacity):
    clear = f'<transparent opaque="{mode}"><color>{color}</color></transparent>'
    clear += f"<transparency><float>{amount}</float></transparency>"
    text = DAE.replace("</diffuse>", f"</diffuse>{clear}")
    if opacity:
        assert f"<specular><color>{opacity:f} " in collada.with_opacity(text)
    else:
        assert collada.with_opacity(text) == text


@pytest.mark.parametrize(("solid", "opacity"), [(1, 0.2), (0, 0.8)])
def test_a_daes_solid_materials_show_which_way_its_transparency_runs(solid, opacity):
    effect = "<effect><phong><transparency><float>{}</float></transparency></phong></effect>"
    text = collada.with_opacity(effect.format(solid) + effect.format(0.2))
    assert text.startswith(effect.format(solid))
    assert f"<specular><color>{opacity:f} " in text


def test_a_packed_egg_is_y_up_by_default_and_finds_the_files_that_it_names(tmp_path):
    write(tmp_path / "art" / "oak.png", png([[RED], [BLUE]]))
    text = EGG.partition("\n")[2].replace("<RGBA> { 1 0.5 0 1 }", "<TRef> { oak }")
    write(tmp_path / "parts" / "seat.egg", '<Texture> oak { "../art/oak.png" }\n' + text)
    packed = zlib.compress(b'<Group> chair { <File> { "parts/seat.egg" } }')
    model = load_model(write(tmp_path / "a.egg.pz", packed))
    close(corners(model), [STOOD_UP])
    check_texture(model)


def bam(path, texture):
    card = core.CardMaker("card")
    card.set_frame(0, 1, 0, 2)
    root = core.NodePath(card.generate())
    root.set_pos(10, 0, 0)
    root.set_texture(texture)
    assert root.write_bam_file(core.Filename.from_os_specific(str(path)))
    return path


def test_a_bam_with_a_texture_beside_it(tmp_path):
    picture = write(tmp_path / "art" / "oak.png", png([[RED], [BLUE]]))
    texture = core.Texture()
    texture.read(core.Filename.from_os_specific(str(picture)))
    path = bam(tmp_path / "a.bam", texture)
    model = load_model(path)
    close(model.bounds, [(10, 0, 0), (11, 0, 2)])
    assert np.array_equal(model.parts[0].material.texture.image.pixels, [[RED], [BLUE]])
    picture.unlink()
    assert '"oak.png" is missing' in load_model(path).warnings[0]


def test_a_bam_cut_anywhere_is_refused_without_running_the_loader(tmp_path, monkeypatch):
    monkeypatch.delattr(panda, "_convert")
    data = bam(tmp_path / "a.bam", core.Texture()).read_bytes()
    for length in range(6, len(data)):
        assert "cut short" in refusal(write(tmp_path / "a.bam", data[:length])).cause, length


def test_a_bam_with_a_texture_inside_it(tmp_path):
    texture = core.Texture()
    texture.setup_2d_texture(1, 2, core.Texture.T_unsigned_byte, core.Texture.F_rgba)
    texture.set_ram_image_as(bytes(BLUE + RED), "RGBA")
    (part,) = load_model(bam(tmp_path / "a.bam", texture)).parts
    assert np.array_equal(part.material.texture.image.pixels, [[RED], [BLUE]])


def test_a_3ds_is_z_up(tmp_path):
    def chunk(kind, data):
        return struct.pack("<HI", kind, len(data) + 6) + data

    mesh = chunk(0x4110, struct.pack("<H9f", 3, *TRIANGLE.flat))
    mesh += chunk(0x4120, struct.pack("<5H", 1, 0, 1, 2, 0))
    data = chunk(0x4D4D, chunk(0x3D3D, chunk(0x4000, b"chair\0" + chunk(0x4100, mesh))))
    close(corners(load_model(write(tmp_path / "a.3ds", data))), [TRIANGLE])


@pytest.mark.parametrize(
    ("name", "contents", "cause", "line"),
    [
        ("a.dae", cut(DAE, "1.5"), "cut short", 18),
        ("a.dae", DAE.replace("</vertices>", "</vertex>"), "not valid XML", 29),
        ("a.dae", DAE.replace("2.5", "high"), '"high" is not a number', 18),
        ("a.dae", DAE.replace("0 1 2", "0 1 7"), "damaged", None),
        ("a.egg", cut(EGG, "1.5"), "cut short", 5),
        ("a.egg", EGG.replace("1.5", "wide"), "syntax error", 5),
        ("a.egg", EGG.replace("1 2 3", "1 2 9"), "Undefined vertices", None),
        ("a.egg.pz", zlib.compress(EGG.encode())[:-9], "cut short", None),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_damage_is_explained_and_nothing_is_printed(tmp_path, capfd, name, contents, cause, line):
    error = refusal(write(tmp_path / name, contents))
    assert cause in error.cause
    assert error.line == line
    assert capfd.readouterr() == ("", "")


def test_the_limit_on_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(panda, "MAX_BYTES", 2**20)
    path = write(tmp_path / "a.egg.pz", zlib.compress(b" " * 2**21))
    assert "limit of 1 MB" in refusal(path).cause


@pytest.mark.parametrize(
    ("program", "seconds", "cause"),
    [("import os; os._exit(9)", 30, "damaged"), ("import time; time.sleep(60)", 0.2, "passed")],
)
def test_a_loader_that_dies_or_hangs(tmp_path, monkeypatch, program, seconds, cause):
    monkeypatch.setattr(panda, "_CHILD", write(tmp_path / "child.py", program))
    monkeypatch.setattr(panda, "SECONDS", seconds)
    assert cause in refusal(write(tmp_path / "a.egg", EGG)).cause
