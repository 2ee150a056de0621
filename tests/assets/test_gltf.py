import json
import random

import numpy as np
import pytest

from assets.samples import BLUE, RED, TRIANGLE, Gltf, areas, close, corners, png, refusal, write
from xpy.assets.files import AssetError
from xpy.assets.models import draft, load_model

HALF = 0.5**0.5
QUARTER_ABOUT_Z = (0, 0, HALF, HALF)
TURNED = TRIANGLE[:, [1, 0, 2]] * (-1, 1, 1)
X, Y, Z = np.eye(3)


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture
def load(tmp_path, gltf):
    """Leaves the file's axes as they are, unless told otherwise."""
    return lambda up="z": load_model(write(tmp_path / "a.glb", gltf.binary()), up)


def skin(gltf):
    """The second vertex follows a bone at (1, 0, 0), and the third half follows it."""
    gltf["nodes"] += [{"children": [2]}, {"translation": [1, 0, 0]}]
    bind = np.eye(4)
    bind[3, 0] = -1
    binds = gltf.array([np.eye(4), bind])
    gltf.node["skin"] = gltf.add("skins", joints=[1, 2], inverseBindMatrices=binds)
    gltf.attributes["JOINTS_0"] = gltf.array([(0, 1, 0, 0)] * 3, "u1")
    gltf.attributes["WEIGHTS_0"] = gltf.array([(1, 0, 0, 0), (0, 1, 0, 0), (0.5, 0.5, 0, 0)])
    gltf.animate("rotation", [0, 1], [(0, 0, 0, 1), QUARTER_ABOUT_Z], node=2)


def test_nodes_scale_then_turn_then_move_inside_their_parents(gltf, load):
    gltf.node.update(scale=[2, 1, 1], rotation=QUARTER_ABOUT_Z, translation=[1, 0, 0])
    gltf.add("nodes", children=[0], matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1])
    close(corners(load()), [TURNED * (1, 2, 1) + X + 7 * Z])


def test_a_mirrored_mesh_keeps_its_outside_out(gltf, load):
    before = areas(load())[0]
    gltf.attributes["NORMAL"] = gltf.array([before] * 3)
    gltf.node["scale"] = [1, -2, 1]
    model = load()
    (after,) = areas(model)
    close(after, before * (1, -1, 2))
    close(model.parts[0].mesh.normals, [after / np.linalg.norm(after)] * 3)


def test_only_what_is_visible_in_the_opening_scene_is_shown(gltf, load):
    gltf.add("nodes", mesh=0, translation=[1, 0, 0])
    gltf.add("nodes", mesh=0, extensions={"KHR_node_visibility": {"visible": False}})
    gltf.update(scenes=[{"nodes": [0]}, {"nodes": [1, 2]}], scene=1)
    close(corners(load()), [TRIANGLE + X])


def test_instances(gltf, load):
    copies = {"attributes": {"TRANSLATION": gltf.array([X, Y])}}
    gltf.node["extensions"] = {"EXT_mesh_gpu_instancing": copies}
    close(corners(load()), [TRIANGLE + X, TRIANGLE + Y])


@pytest.mark.parametrize(
    ("mode", "faces"),
    [
        (0, [[0], [1], [2], [3]]),
        (1, [[0, 1], [2, 3]]),
        (2, [[0, 1], [1, 2], [2, 3], [3, 0]]),
        (3, [[0, 1], [1, 2], [2, 3]]),
        (5, [[0, 1, 2], [3, 2, 1]]),
        (6, [[0, 1, 2], [0, 2, 3]]),
    ],
)
def test_primitive_modes(gltf, load, mode, faces):
    gltf.attributes["POSITION"] = gltf.array([X, Y, Z, -X])
    gltf.primitive["mode"] = mode
    assert load().parts[0].mesh.faces.tolist() == faces


def test_interleaved_normalized_and_sparse_arrays(gltf, load):
    rows = np.array([(9, 32767, 0, 0), (9, 0, -32768, 0), (9, 0, 0, 0)], "<i2")
    changes = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.array([0, 0, 32767], "<i2").tobytes())},
    }
    view = gltf.view(rows.tobytes(), byteStride=8)
    gltf["accessors"][0].update(
        bufferView=view, byteOffset=2, componentType=5122, normalized=True, sparse=changes
    )
    close(corners(load()), [[X, -Y, Z]])


def test_whole_numbers_may_have_a_point(tmp_path, gltf):
    text = json.dumps(json.loads(gltf.text(), parse_int=float))
    close(corners(load_model(write(tmp_path / "a.gltf", text), "z")), [TRIANGLE])


def test_files_beside_it(tmp_path, gltf):
    gltf.add("images", uri="https://example.invalid/old%20oak.png?size=2")
    use = {"index": gltf.add("textures", source=0)}
    gltf.primitive["material"] = gltf.add("materials", emissiveTexture=use, emissiveFactor=[1] * 3)
    path = write(tmp_path / "a.gltf", gltf.text("my%20data.bin"))
    assert '"my data.bin" is missing' in refusal(path).cause
    write(tmp_path / "My Data.bin", gltf.data[:-1])
    assert '"my data.bin" is cut short' in refusal(path).cause
    write(tmp_path / "My Data.bin", gltf.data)
    model = load_model(path)
    assert '"old oak.png" is missing' in model.warnings[0]
    assert model.parts[0].material.emissive == (0, 0, 0)
    write(tmp_path / "old oak.png", png([[RED]]))
    assert load_model(path).parts[0].material.emissive == (1, 1, 1)


def test_a_material(gltf, load):
    moved = {"KHR_texture_transform": {"offset": [0.5, 0], "scale": [2, 3]}}
    sampler = gltf.add("samplers", wrapS=33071, wrapT=33648, magFilter=9728)
    use = {"index": gltf.texture(sampler=sampler), "texCoord": 1, "extensions": moved}
    gltf.attributes["TEXCOORD_1"] = gltf.array([(0, 0), (1, 0), (0, 0.25)])
    gltf.primitive["material"] = gltf.add(
        "materials",
        pbrMetallicRoughness={"baseColorFactor": [1, 0.5, 0, 1], "baseColorTexture": use},
        emissiveFactor=[1, 0, 0],
        alphaMode="MASK",
        doubleSided=True,
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    )
    (part,) = load().parts
    material, texture = part.material, part.material.texture
    assert (material.color, material.emissive) == ((1, 0.5, 0, 1), (4, 0, 0))
    assert (material.metallic, material.alpha, material.two_sided) == (1, "mask", True)
    assert (texture.wrap, texture.smooth, texture.second_uvs) == (("clamp", "mirror"), False, True)
    assert np.array_equal(texture.image.pixels, [[RED], [BLUE]])
    close(texture.transform, [(2, 0, 0.5), (0, 3, 0)])
    close(part.mesh.second_uvs[2], (0, 0.25))


def test_glass_can_be_seen_through(gltf, load):
    glass = {"KHR_materials_transmission": {"transmissionFactor": 1}}
    gltf.primitive["material"] = gltf.add("materials", extensions=glass)
    material = load().parts[0].material
    assert (material.alpha, material.color[3]) == ("blend", 0.25)


@pytest.mark.parametrize(
    ("blend", "values", "at_a_quarter"),
    [
        ("LINEAR", [0, 8], 2),
        ("STEP", [0, 8], 0),
        # 8t³ has the slope 24 at its end, which is 12 a second.
        ("CUBICSPLINE", [0, 0, 0, 12, 8, 0], 8 / 64),
    ],
)
def test_keys_blend_and_the_ends_hold(gltf, load, blend, values, at_a_quarter):
    gltf.animate("translation", [1, 3], np.outer(values, X), blend=blend)
    model = load()
    assert model.animations == {"go": 3}
    for seconds, x in ((-1, 0), (np.nan, 0), (0.5, 0), (1.5, at_a_quarter), (3, 8), (np.inf, 8)):
        close(corners(model, model.pose("go", seconds)), [TRIANGLE + x * X])


def test_turns_take_the_short_way_at_an_even_speed(gltf, load):
    gltf.animate("rotation", [0, 3], [(0, 0, 0, -1), QUARTER_ABOUT_Z])
    model = load()
    close(corners(model, model.pose("go", 1))[0, 1], (1.5 * 0.75**0.5, 0.75, 0))


def test_a_long_chain_of_moving_nodes(gltf, load):
    gltf.animate("translation", [0], [X])
    channels = gltf["animations"][0]["channels"]
    for child in range(36):
        target = {"node": gltf.add("nodes", children=[child]), "path": "translation"}
        channels.append({"sampler": 0, "target": target})
    model = load()
    close(corners(model, model.pose("go", 0)), [TRIANGLE + 37 * X])


def test_something_that_grows_from_nothing(gltf, load):
    gltf.node["scale"] = [0, 0, 0]
    gltf.animate("scale", [0, 1], [(0, 0, 0), (2, 2, 2)])
    model = load()
    close(corners(model, model.pose("go", 1)), [2 * TRIANGLE])


@pytest.mark.parametrize("up", "yz")
def test_a_skin_bends_and_stands_upright(gltf, load, up):
    skin(gltf)
    model = load(up)
    turn = np.array([X, Z, -Y]) if up == "y" else np.eye(3)
    close(corners(model), [TRIANGLE @ turn])
    bent = np.array([(0, 0, 0), (1, 0.5, 0), (-0.75, 0.75, -3.25)])
    close(corners(model, model.pose("go", 1)), [bent @ turn])


def test_morph_targets(gltf, load):
    gltf.primitive["targets"] = [{"POSITION": gltf.array([way] * 3)} for way in (X, Y)]
    gltf["meshes"][0]["weights"] = [0.5, 0]
    gltf.node["scale"] = [2, 1, 1]
    gltf.animate("weights", [0, 1], [0, 0, 1, 4])
    model = load()
    close(corners(model), [TRIANGLE * (2, 1, 1) + X])
    close(corners(model, model.pose("go", 0.25)), [TRIANGLE * (2, 1, 1) + X / 2 + Y])


def test_every_animation_gets_a_name_of_its_own(gltf, load):
    for name in ("Wave_Hand", "", "wavehand"):
        gltf.animate("translation", [1], [X], name=name)
    assert list(load().animations) == ["Wave_Hand", "animation2", "wavehand2"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "Draco"),
        ({"extensionsRequired": ["EXT_new"]}, "extension EXT_new"),
        ({"meshes": {"a": {}}}, "glTF 1.0"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "inside itself"),
        ({"nodes": [{}, {"children": [0]}, {"children": [0]}]}, "two parents"),
        ({"nodes": [{"mesh": -1}]}, "meshes is missing"),
        ({"nodes": [{"mesh": 0, "scale": [1, 1]}]}, '"scale"'),
        ({"nodes": [{"camera": 0}]}, "nothing in it to draw"),
        ({"nodes": [{}] * (draft.LIMITS["pieces"] + 1)}, "limit of 100,000 pieces"),
    ],
)
def test_refusals(tmp_path, gltf, change, cause):
    gltf.update(change)
    assert cause in refusal(write(tmp_path / "a.glb", gltf.binary())).cause


def test_the_limit_on_animation_keys(tmp_path, monkeypatch, gltf):
    monkeypatch.setitem(draft.LIMITS, "animation keys", 1)
    skin(gltf)
    assert "limit of 1 animation keys" in refusal(write(tmp_path / "a.glb", gltf.binary())).cause


def test_bad_json(tmp_path):
    error = refusal(write(tmp_path / "a.gltf", '{\n"asset": {},\n"meshes" []\n}'))
    assert "not valid JSON" in error.cause
    assert error.line == 3
    assert "too deeply" in refusal(write(tmp_path / "a.gltf", '{"a":' + "[" * 10**6)).cause


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def test_a_wrong_value_anywhere_gives_a_sound_model_or_an_asset_error(tmp_path, gltf):
    skin(gltf)
    gltf.primitive["targets"] = [{"POSITION": gltf.array([X] * 3)}]
    gltf.primitive["indices"] = gltf.array([0, 1, 2], "u2")
    gltf.primitive["material"] = gltf.add("materials", normalTexture={"index": gltf.texture()})
    gltf.animate("weights", [0, 1], [0, 1])
    wrong = [None, -1, 0, 1, 2, 10**12, 1e29, 0.5, np.nan, "", "x", [], [0], {}, True]
    chance, refused = random.Random(2), 0
    for owner, key in list(slots(gltf)):
        right = owner[key]
        for owner[key] in chance.sample(wrong, 4):
            try:
                model = load_model(write(tmp_path / "a.glb", gltf.binary()))
            except AssetError:
                refused += 1
                continue
            for name in model.animations:
                assert np.isfinite(corners(model, model.pose(name, 0.5))).all()
        owner[key] = right
    assert refused > 100
