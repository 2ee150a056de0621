import base64
import json

import numpy as np
import pytest

import needs
from playing import someone
from xpy.nodes import Object
from xpy.world.inspection import dump

# 1 wide, 2 up and 4 deep, with Y up.
WEDGE = "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 4\nf 1 2 3\nf 1 3 4"


def bounds(play, name="o"):
    return np.array(dump(play.world, Object)["nodes"][name]["bounds"])


@pytest.mark.parametrize(
    ("attributes", "high"),
    [
        ("", (0.5, 0.5, 0.5)),
        ("shape = sphere, size = 3", (1.5, 1.5, 1.5)),
        ('shape = cylinder, size = "1 2 4"', (0.5, 1, 2)),
        ("shape = cone, scale = 2", (1, 1, 1)),
        ('shape = pyramid, rotate = "0 0 45"', (0.5**0.5, 0.5**0.5, 0.5)),
        ('shape = plane, size = "4 2"', (2, 1, 0)),
        ('shape = sphere, rotate = "0 0 45", draw = 0', (0.5, 0.5, 0.5)),
    ],
)
def test_shapes_are_centred_and_sized_by_their_full_extent(studio, attributes, high):
    assert np.allclose(
        bounds(studio.play(f"object(name = o, {attributes})")), [np.negative(high), high]
    )


@pytest.mark.parametrize(
    ("attributes", "wanted"),
    [
        ("", [(0, -4, 0), (1, 0, 2)]),
        ("up = z", [(0, 0, 0), (1, 2, 4)]),
        ("size = 2", [(0, -2, 0), (0.5, 0, 1)]),
        ('size = "3 3 3", up = y', [(0, -3, 0), (3, 0, 3)]),
    ],
)
def test_models_stand_upright_and_fit_their_size(studio, attributes, wanted):
    studio.write("wedge.obj", WEDGE)
    assert np.allclose(
        bounds(studio.play(f"object(name = o, file = wedge.obj, {attributes})")), wanted
    )


def test_size_is_not_inherited_and_can_glide_from_nothing_given(studio):
    play = studio.play("object(name = a, shape = box) { object(name = o) }")
    play.send("a.size 3 over 1").wait(0.5)
    assert (bounds(play, "a").max(), bounds(play).max()) == (1, 0.5)


def test_objects_that_look_alike_share_a_model(studio):
    scene = "".join(
        f"object(texture = t.jpg, color = {c}, size = {n + 1})"
        for n, c in enumerate(["red", "blue"])
    )
    studio.write("t.jpg", (needs.ROOT / "scenes/pictures/stone.jpg").read_bytes())
    drawings = studio.play(scene).frame.drawings
    assert (len(drawings.models), drawings.color[:, 0].tolist()) == (1, [1, 0])


def test_a_held_object_keeps_its_offset_and_stays_where_it_is_dropped(studio):
    play = studio.play("""
        transform(translate = "0 2 0", rotate = "0 0 90", scale = 2) {
            object(name = o, size = 0.2, translate = "0 0 0.5", grab = 1)
        }
        """)
    play.enter(someone(wand=(0, 1.9, 1), buttons=[2]))
    play.enter(someone(buttons=[2], turn=90))
    assert play["o"].world_position == pytest.approx((-2, 0, 1))
    held = play["o"].world_matrix
    play.enter(someone()).enter(someone(stand=(9, 9, 0)))
    assert np.allclose(play["o"].world_matrix, held)
    assert [each.kind for each in play.happened("o.grab") + play.happened("o.drop")] == [
        "event"
    ] * 2


def test_only_a_grabbable_object_that_is_touched_is_picked_up_by_button_2(studio):
    play = studio.play("""
        object(name = fixed, translate = "0 2 1")
        object(name = far, translate = "0 5 1", grabbable = 1)
        """)
    play.enter(someone(wand=(0, 2, 1), buttons=[2])).enter(someone(wand=(0, 5, 1), buttons=[1]))
    assert not play["fixed"].held and not play["far"].held
    assert play.send("fixed.grab")["fixed"].held
    assert not play.send("fixed.release")["fixed"].held


def test_the_innermost_of_nested_grabbers_is_picked_up_alone(studio):
    play = studio.play("""
        grabber(name = tray) {
            object(size = "1 1 0.05", translate = "0 2 1")
            object(name = cup, size = 0.1, translate = "0 2 1.07", grabbable = 1)
        }
        """)
    play.enter(someone(wand=(0, 2, 1.07), buttons=[2]))
    assert (play["cup"].held, play["tray"].held) == (True, False)
    play.enter(someone()).enter(someone(wand=(0.45, 2, 1), buttons=[2]))
    assert (play["cup"].held, play["tray"].held) == (False, True)


@pytest.mark.parametrize(("highlight", "extra"), [("wirebox", 1), ("solidsphere", 1), ("none", 0)])
def test_a_highlight_shows_while_the_wand_touches(studio, highlight, extra):
    play = studio.play(f'grabber(highlight = {highlight}) {{ object(translate = "0 2 1") }}')
    assert play.enter(someone(wand=(0, 2, 1))).drawn == 1 + extra
    assert play.enter(someone(wand=(0, 0, 1))).drawn == 1


def test_a_held_object_that_falls_asleep_is_dropped(studio):
    play = studio.play("switch(name = s) { object(name = o) { when drop -> print dropped } }")
    assert play.send("o.grab", "s.off").printed == ["dropped"]


def slider():
    """A glTF triangle whose animation "Slide" moves it 2 along X in 1 s."""
    data = np.array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 2, 0, 0], "<f4").tobytes()
    spans = [(0, 3, "VEC3"), (36, 2, "SCALAR"), (44, 2, "VEC3")]
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "buffers": [
                {"uri": f"data:;base64,{base64.b64encode(data).decode()}", "byteLength": 68}
            ],
            "bufferViews": [{"buffer": 0, "byteLength": 68}],
            "accessors": [
                {
                    "bufferView": 0,
                    "byteOffset": at,
                    "count": count,
                    "type": kind,
                    "componentType": 5126,
                }
                for at, count, kind in spans
            ],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "nodes": [{"mesh": 0}],
            "scenes": [{"nodes": [0]}],
            "animations": [
                {
                    "name": "Slide",
                    "samplers": [{"input": 1, "output": 2}],
                    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
                }
            ],
        }
    )


def test_a_model_s_own_animation_plays_loops_stops_and_finishes(studio):
    studio.write("slider.gltf", slider())
    play = studio.play("object(name = o, file = slider.gltf)").wait(1)
    assert bounds(play)[0, 0] == 0
    assert bounds(play.send("o.play slide").wait(1.25))[0, 0] == pytest.approx(0.5)
    assert bounds(play.send("o.stop").wait(1))[0, 0] == pytest.approx(0.5)
    assert bounds(play.send("o.loop 0", "o.play").wait(2))[0, 0] == pytest.approx(2)
    assert play.times("o.finished") == [4.25]
    assert (
        '"Slide"'
        in studio.mistake("object(file = slider.gltf) { when activated -> play slid }").message
    )


def test_every_sample_model_has_its_expected_bounds_in_a_scene(studio):
    folder = needs.shared("data/models")
    expected = json.loads((folder / "expected-bounds.json").read_text())
    names = [name for name in expected if (folder / name).is_file()]
    play = studio.play("\n".join(f'object(name = "{n}", file = "{folder / n}")' for n in names))
    assert len(names) == 8
    for name in names:
        assert np.allclose(bounds(play, name), expected[name], rtol=1e-4, atol=1e-3), name


def test_text_is_set_at_its_size_and_can_change(studio):
    play = studio.play('text(name = t, string = "Hi", size = 2)')
    short = play["t"].geometry_box
    long = play.send('t.string "Hi there, שלום"')["t"].geometry_box
    assert long.high[0] > 2 * short.high[0] > 0
    assert play.send("t.size 4")["t"].geometry_box.high[0] == pytest.approx(2 * long.high[0])
