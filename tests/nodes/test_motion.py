import numpy as np
import pytest

from playing import someone
from xpy.world.inputs import Axes

DOOR = 'mover(name = m, startPos = "0 6 1", endPos = "2 6 1", duration = 2)'
CORNER = 'path(name = p) { point() point(position = "3 0 0") point(position = "3 1 0") }\n'


def x(play, name="m"):
    return pytest.approx(play[name].world_position[0])


def test_a_mover_waits_goes_evenly_and_arrives_on_time(studio):
    play = studio.play(DOOR).wait(1)
    assert play["m"].world_position == (0, 6, 1)
    assert x(play.send("m.start").wait(0.5).send("m.start")) == 0.5
    assert (x(play.wait(3)), play.times("m.arrived"), play["m"].at_end) == (2, [3], True)


def test_a_mover_stops_goes_on_and_reverses_from_where_it_is(studio):
    play = studio.play(DOOR).send("m.reverse").wait(1).send("m.start").wait(1).send("m.stop")
    assert x(play.wait(1)) == 1
    assert x(play.send("m.start").wait(0.5).send("m.reverse").wait(1)) == 0.5
    assert (x(play.wait(1)), play.times("m.arrived")) == (0, [5])


def test_a_mover_goes_to_and_fro_without_drift(studio):
    play = studio.play(
        'mover(name = m, endPos = "1 0 0", duration = 0.11, active = 1) { when arrived -> reverse }'
    )
    assert (len(play.wait(11).times("m.arrived")), x(play)) == (100, 0)


def test_a_mover_of_no_duration_jumps(studio):
    play = studio.play('mover(name = m, endPos = "1 0 0", duration = 0)').send("m.start")
    assert (x(play), play.times("m.arrived")) == (1, [0])


def test_a_spinner_keeps_its_angle_through_stops_and_changes_of_pace(studio):
    play = studio.play('spinner(name = s, time = 4) { point(name = p, position = "1 0 0") }')
    assert play.wait(1).send("s.stop").wait(1)["p"].world_position == pytest.approx((0, 1, 0))
    assert play.send("s.time -2", "s.start").wait(1)["p"].world_position == pytest.approx(
        (0, -1, 0)
    )


def test_spinners_of_different_axes_share_a_batch(studio):
    play = studio.play("""
        spinner(axis = "1 0 0", time = 4) { point(name = a, position = "0 1 0") }
        spinner(axis = "0 5 0", time = 2, translate = "0 0 3") { point(name = b, position = "1 0 0") }
        """).wait(1)
    assert np.allclose([play[name].world_position for name in "ab"], [(0, 0, 1), (-1, 0, 3)])


def test_an_entity_stands_and_faces(studio):
    play = studio.play(
        'entity(name = e, position = "1 2 0", heading = 90) { point(name = p, position = "0 1 0") }'
    )
    assert play.send("e.followGround")["p"].world_position == pytest.approx((0, 2, 0))
    assert play["e"].follows_ground


@pytest.mark.parametrize("above", ["", 'rotate = "0 0 70"', 'scale = "-1 1 1"'])
def test_a_billboard_faces_the_visitor(studio, above):
    play = studio.play(
        f'transform({above}) {{ billboard() {{ point(name = p, position = "0 -1 0") }} }}'
    )
    assert play.enter(someone(stand=(3, 4, 0)))["p"].world_position == pytest.approx((0.6, 0.8, 0))


def test_a_follower_keeps_an_even_speed_and_faces_its_way(studio):
    play = studio.play(
        CORNER + "pathFollower(name = f, path = p, duration = 4, face = 1, active = 1)"
    )
    assert play.wait(1.5)["f"].world_position == pytest.approx((1.5, 0, 0))
    assert play["f"].world_matrix[:3, 1] == pytest.approx((1, 0, 0))
    assert play.wait(2)["f"].world_position == pytest.approx((3, 0.5, 0))
    assert (play.wait(1)["f"].world_position, play.times("f.arrived")) == ((3, 1, 0), [4])


def test_a_follower_loops_and_keeps_to_a_path_in_another_frame(studio):
    studio.write("route.txt", "# x y z\n0 0 0\n\n2, 0, 0  // the end\n")
    play = studio.play("""
        transform(scale = 2) { pathFollower(name = f, path = p, duration = 2, loop = 1) }
        transform(translate = "0 5 0") { path(name = p, file = route.txt) }
        """)
    assert play["f"].world_position == pytest.approx((0, 5, 0))
    assert play.send("f.start").wait(4.5)["f"].world_position == pytest.approx((0.5, 5, 0))
    assert play.times("f.arrived") == [2, 4]


def test_a_path_file_s_mistakes_name_its_lines(studio):
    studio.write("route.txt", "0 0 0\n1 2\n1,5 2 3")
    found = studio.check("path(file = route.txt)")
    assert [(f.file[-9:], f.line, f.code) for f in found] == [
        ("route.txt", 2, "X301"),
        ("route.txt", 3, "X302"),
    ]


def test_the_navigator_steers_from_the_head_s_heading_unless_disabled(studio):
    play = studio.play("navigator(speed = 3)").enter(someone(turn=90))
    play.enter(someone(axes=Axes(forward=1, rise=1))).wait(1 - 1 / 60)
    assert play.world.visitor.feet == pytest.approx((-3, 0, 0))
    assert play.send("%navigator.fly").wait(1).world.visitor.feet == pytest.approx((-6, 0, 3))
    assert play.send("%navigator.disable").wait(1).world.visitor.feet == pytest.approx((-6, 0, 3))


def test_a_teleport_places_the_feet_wherever_they_stand_in_the_room(studio):
    play = studio.play("").enter(someone(head=(1, 1, 1.6))).send("%navigator.teleport 5 6 2 90")
    assert play["%user"].world_position == pytest.approx((5, 6, 3.6))
    assert play.world.visitor.heading == pytest.approx(90)


def test_the_navigator_follows_a_path_through_triggers_with_its_riders(studio):
    play = studio.play(
        CORNER + 'navigator() { point(name = r) } userTrigger(name = u, sphere = "1.5 0 1.7 0.001")'
    )
    play.send("%navigator.follow p").wait(3)
    assert (play["r"].world_position, play.times("%navigator.arrived")) == ((3, 1, 0), [2])
    assert len(play.times("u.enter")) == 1
