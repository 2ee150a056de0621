import math
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import needs
import xpy
from playing import someone
from xpy.geometry.triangles import Triangles
from xpy.geometry.walking import compiled, stride
from xpy.world.inputs import STEP

GROUND = "object(shape = plane, size = 400, floor = 1)\n"
WALL = 'object(name = wall, size = "20 0.2 3", translate = "0 5 1.5", wall = 1)\n'


def steer(play, seconds, forward=1.0, sideways=0.0, rise=0.0, **more):
    """At 2 m/s for each 1. Gives where the feet were after each step."""
    play.visitors = (someone(axes=xpy.Axes(sideways, forward, 0, rise), **more),)
    places = [play.step().world.visitor.feet for _ in range(max(round(seconds * 60), 1))]
    play.visitors = (someone(**more),)
    assert not play.faults
    return np.array(places)


def test_a_wall_stops_the_visitor_who_slides_along_it(studio):
    play = studio.play(GROUND + WALL)
    assert steer(play, 4)[-1] == approx((0, 4.65, 0), abs=1e-3)
    assert steer(play, 2, sideways=1)[-1] == approx((4, 4.65, 0), abs=1e-3)
    assert steer(play, 1, forward=-1)[-1] == approx((4, 2.65, 0), abs=1e-3)


def test_they_slide_past_seams_and_stop_in_corners(studio):
    panels = "".join(
        f'object(size = "1 0.2 3", translate = "{x} 1 1.5", wall = 1)\n' for x in range(-1, 9)
    )
    play = studio.play(panels + 'object(size = "0.2 9 3", translate = "7 0 1.5", wall = 1)')
    path = steer(play, 5, sideways=1)
    assert np.diff(path[:190, 0]) == approx(2 / 60, abs=1e-5)
    assert path[-1] == approx((6.65, 0.65, 0), abs=1e-3)


@pytest.mark.parametrize("speed", [5, 100, 1e4, 1e9])
@pytest.mark.parametrize("facing", [90, -90])
def test_no_speed_gets_through_a_sheet_from_either_side(studio, speed, facing):
    play = studio.play(
        f'object(shape = plane, size = 9, rotate = "{facing} 0 0", translate = "0 7 1", wall = 1)'
    )
    assert steer(play, 1, forward=speed)[:, 1].max() == approx(6.75, abs=1e-3)


def test_a_doorway_lets_them_through_only_if_they_fit(studio):
    scene = """
        object(size = "4 0.2 3", translate = "-{0} 3 1.5", wall = 1)
        object(size = "4 0.2 3", translate = "{0} 3 1.5", wall = 1)
        object(size = "4 0.2 1", translate = "0 3 {1}", wall = 1)
    """
    assert steer(studio.play(scene.format(2.3, 2.5)), 3)[-1, 1] == approx(6)
    assert steer(studio.play(scene.format(2.2, 2.5)), 3)[-1, 1] < 3
    assert steer(studio.play(scene.format(2.3, 1.9)), 3)[-1, 1] < 3
    assert steer(studio.play(scene.format(2.3, 1.9)), 3, head=(0, 0, 1.1))[-1, 1] == approx(6)


def test_walking_in_the_room_does_not_take_the_head_through_a_wall(studio):
    play = studio.play('object(size = "9 0.1 3", translate = "0 1 1.5", wall = 1)')
    for y in np.linspace(0, 1.5, 30):
        play.enter(someone(head=(0, y, 1.7)))
    assert play["%user"].world_position == approx((0, 0.7, 1.7), abs=1e-3)


def test_what_does_not_stop_them(studio):
    for before in ("%navigator.collide 0", "wall.wall 0", "s.off", "%navigator.teleport 0 5.5 0"):
        play = studio.play(GROUND + f"switch(name = s) {{ {WALL} }}").wait(0.1).send(before)
        assert steer(play, 4)[-1, 1] > 7.9, before
    play = studio.play('navigator() { object(size = 2, translate = "0 1 1", wall = 1) }')
    assert steer(play, 1)[-1, 1] == approx(2)


def test_a_path_takes_them_through_walls_and_then_walls_count_again(studio):
    route = 'path(name = p) { point(translate = "0 0 0")\npoint(translate = "0 8 0") }'
    play = studio.play(WALL + route).send("%navigator.follow p over 1").wait(1.1)
    assert play.world.visitor.feet == approx((0, 8, 0))
    assert steer(play, 3, forward=-1)[-1, 1] == approx(5.35, abs=1e-3)


def test_an_unseen_wall_stops_them(studio):
    assert steer(studio.play(WALL.replace("wall = 1", "wall = 1, draw = 0")), 4)[-1, 1] < 5


@pytest.mark.parametrize("kind", ["floor = 1", "floor = 1, wall = 1"])
@pytest.mark.parametrize("speed", [1, 60])
def test_a_ramp_carries_them_up_and_down(studio, kind, speed):
    ramp = f'object(shape = plane, size = 40, rotate = "30 0 0", translate = "0 2 0", {kind})'
    play = studio.play(GROUND + ramp)
    for forward in (speed, -speed):
        path = steer(play, 4 / speed, forward)
        assert path[:, 2] == approx(np.maximum(path[:, 1] - 2, 0) * math.tan(math.pi / 6), abs=1e-5)
        assert path[-1, 1] == approx(8 if forward > 0 else 0, abs=1e-6)


def test_stairs_are_climbed_smoothly_and_a_cliff_is_not(studio):
    stair = 'object(size = "2 {} 0.2", translate = "0 {} {}", floor = 1, wall = 1)\n'
    stairs = "".join(stair.format(9 - n * 0.3, 5.5 + n * 0.15, 0.1 + n * 0.2) for n in range(10))
    cliff = 'object(size = "2 1 0.6", translate = "0 7 2.3", floor = 1, wall = 1)'
    path = steer(studio.play(GROUND + stairs + cliff), 5)
    assert path[-1] == approx((0, 6.25, 2), abs=1e-3)
    assert np.diff(path[:, 2]).min() + 1e-9 >= 0 and np.diff(path[:, 2]).max() < 0.1


def test_they_drop_as_a_stone_does_but_never_into_nothing(studio):
    ledge = 'object(size = "2 2 0.2", translate = "0 0 4.9", floor = 1)\n'
    start = 'navigator(translate = "0 0 5")\n'
    heights = steer(studio.play(start + ledge + GROUND), 3)[:, 2]
    assert ((heights > 1e-6) & (heights < 5 - 1e-6)).sum() / 60 == approx(1.01, abs=0.04)
    assert heights[-1] == approx(0)
    assert steer(studio.play(start + ledge), 3)[-1] == approx((0, 6, 5))


def test_a_long_fall_ends_on_a_thin_floor(studio):
    play = studio.play(GROUND + 'navigator(translate = "0 0 900")')
    for _ in range(40):
        play.step(60 * STEP)
    assert play.world.visitor.feet == approx((0, 0, 0))


def test_they_do_not_drop_between_planks(studio):
    plank = 'object(size = "2 0.45 0.1", translate = "0 {} -0.05", floor = 1)\n'
    pit = 'object(shape = plane, size = 99, translate = "0 0 -9", floor = 1)\n'
    path = steer(studio.play(pit + "".join(plank.format(y / 2) for y in range(12))), 4, 0.5)
    assert path[:, 2] == approx(0, abs=1e-6)


def test_one_who_starts_inside_a_floor_stands_on_it(studio):
    play = studio.play(GROUND + 'object(size = "4 4 2", translate = "9 0 0", floor = 1)')
    assert play.send("%navigator.teleport 9 0 0").wait(0.1).world.visitor.feet[2] == approx(1)
    assert studio.play("object(size = 2, floor = 1)").world.visitor.feet == approx((0, 0, 1))


def test_a_flier_is_held_by_floor_and_ceiling_and_does_not_drop(studio):
    roof = 'object(size = "9 9 0.1", translate = "0 0 5.05", floor = 1)\nnavigator(fly = 1)'
    play = studio.play(GROUND + roof)
    assert steer(play, 1, 0, rise=300)[-1, 2] == approx(3.2, abs=1e-3)
    assert play.wait(1).world.visitor.feet[2] == approx(3.2, abs=1e-3)
    assert steer(play, 1, 0, rise=-300)[-1, 2] == approx(0)


@pytest.mark.parametrize("seconds", [0.05, 4])
@pytest.mark.parametrize("end", [(0, 0, 30), (20, 5, -8)])
def test_a_moving_floor_carries_them(studio, seconds, end):
    play = studio.play(f"""
        mover(name = lift, endPos = "{end[0]} {end[1]} {end[2]}", duration = {seconds}) {{
            object(size = "2 2 0.2", translate = "0 0 -0.1", floor = 1, wall = 1)
        }}""").send("lift.start")
    for _ in range(round(seconds * 60) + 5):
        assert play.step().world.visitor.feet == approx(play["lift"].world_position, abs=1e-5)
    assert play.world.visitor.feet == approx(end, abs=1e-5)


def test_a_turntable_turns_them(studio):
    play = studio.play("""
        navigator(translate = "2 0 0")
        spinner(time = 4) { object(shape = plane, size = 9, floor = 1) }""").wait(1)
    assert play.world.visitor.feet == approx((0, 2, 0), abs=1e-5)
    assert play.world.visitor.heading == approx(90)


@pytest.mark.parametrize("seconds", [0.04, 3])
def test_a_moving_wall_pushes_them_and_a_rising_floor_lifts_them(studio, seconds):
    mover = GROUND + 'mover(name = m, startPos = "{}", endPos = "{}", duration = {}) {{ {} }}'
    wall = 'object(size = "9 0.1 3", wall = 1)'
    play = studio.play(mover.format("0 9 1.5", "0 -9 1.5", seconds, wall))
    assert play.send("m.start").wait(3.2).world.visitor.feet == approx((0, -9.3, 0), abs=1e-3)
    floor = "object(shape = plane, size = 3, floor = 1)"
    play = studio.play(mover.format("0 0 -9", "0 0 9", seconds, floor))
    assert play.send("m.start").wait(3.2).world.visitor.feet == approx((0, 0, 9), abs=1e-3)


def test_a_wall_that_is_put_somewhere_else_sweeps_nobody_along(studio):
    play = studio.play(GROUND + WALL).wait(0.1).send("wall.translate 0 -9 1.5").wait(0.1)
    assert play.send("wall.reset").wait(0.1).world.visitor.feet == approx((0, 0, 0))


def test_a_door_that_shuts_on_them_neither_traps_them_nor_forces_them_through_its_frame(studio):
    play = studio.play("""
        object(size = "0.2 4 3", translate = "1 0 1.5", wall = 1)
        mover(name = door, startPos = "-3 0 1.5", endPos = "0 0 1.5") {
            object(size = "2 0.2 3", wall = 1)
        }""")
    assert play.send("door.start").wait(1.5).world.visitor.feet[0] == approx(0.65, abs=1e-3)
    assert steer(play, 1)[-1, 1] > 1.5


def test_a_scene_in_feet_has_a_body_in_feet(studio):
    play = studio.play(WALL.replace("3", "9"), units="feet")
    assert steer(play, 2)[-1, 1] == approx(4.9 - 0.25 / 0.3048, abs=2e-3)


def test_each_visitor_is_held_alone(studio):
    play = studio.play(GROUND + WALL)
    play.enter(someone("a", axes=xpy.Axes(0, 1)), someone("b", axes=xpy.Axes(0, -1))).wait(4)
    assert [v.feet[1] for v in play.world.visitors] == approx([4.65, -8.03], abs=0.01)


def test_an_entity_follows_the_ground(studio):
    play = studio.play("""
        object(shape = plane, size = 40, rotate = "45 0 0", floor = 1)
        transform(scale = 2) { entity(name = e, position = "0 3 0", followGround = 1) }""")
    assert play["e"].world_position == approx((0, 6, 6))
    assert play.send("e.position 0 -1 0")["e"].world_position == approx((0, -2, -2))
    assert play.send("e.followGround 0")["e"].world_position == approx((0, -2, 0))


def test_compiled_and_plain_strides_are_the_same_and_cross_no_wall():
    random, moved = np.random.default_rng(3), 0
    for _ in range(300):
        corners = random.uniform(-2, 2, (30, 1, 3)) + random.normal(0, 0.8, (30, 3, 3))
        faces = np.column_stack([corners.reshape(-1, 9), random.integers(1, 4, 30)])
        feet, way = (
            tuple(random.uniform(-2, 2, 3).tolist()),
            (*random.normal(0, 1, 2).tolist(), -0.1),
        )
        plain = stride.stride(faces.tolist(), feet, way, (0.25, 0.4, 1.8), 0.03, 0.4)
        assert compiled.stride(faces, feet, way, (0.25, 0.4, 1.8), 0.03, 0.4) == plain
        moved += math.dist(plain[0], feet) > 0.3
    assert moved > 100


def test_walls_and_floors_of_boxes_need_no_compiler(studio):
    scene = studio.write("scene.xp", GROUND + WALL)
    code = f"""
import sys, xpy
world = xpy.load({str(scene)!r})
for _ in range(200):
    world.step(xpy.Inputs(visitors=(xpy.VisitorInput(axes=xpy.Axes(0, 1)),)))
print(round(world.visitor.feet[1], 2), "numba" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.split() == ["4.65", "False"], done.stderr


def test_ten_minutes_in_an_artists_open_mesh(studio):
    model = needs.shared("data/models/collision-world.glb")
    play = studio.play(f'object(name = level, file = "{model}", wall = 1, floor = 1)')
    world, level = play.world, play["level"].file
    world.tracing = False
    parts = zip(level.vertices(), level.parts, strict=True)
    triangles = Triangles(np.concatenate([at[part.mesh.faces] for at, part in parts]))
    random, moves = np.random.default_rng(4), []
    # The level has pits, so they are dropped in afresh every 20 s.
    for x, y in random.uniform((-13, -17), (13, 12), (30, 2)):
        play.send(f"%navigator.teleport {x} {y} 6")
        for _ in range(10):
            turn, axes = random.uniform(-180, 180), xpy.Axes(0, random.choice([0.7, 1, 2.5, 10]))
            for step in range(60):
                before = world.visitor.feet
                inputs = someone(axes=axes, turn=turn * (step == 0))
                world.step(xpy.Inputs(2 * STEP, (inputs,)))
                moves.append((before, world.visitor.feet))
    moves = np.array(moves)
    for height in (0.85, 1.6):
        assert not [line for line in np.add(moves, (0, 0, height)) if triangles.first_hit(*line)]
    assert world.time == approx(600) and np.linalg.norm(np.diff(moves, axis=1), axis=2).sum() > 1000
    assert len(np.unique(moves[:, 0, :2] // 2, axis=0)) > 170 and moves[..., 2].min() > -2.91


@pytest.mark.parametrize("thickness", [0.1, 0.6, 2])
def test_they_can_walk_out_of_a_wall_that_closes_around_them(studio, thickness):
    wall = f'object(size = "9 {thickness} 3", translate = "0 0 1.5", wall = 1)'
    play = studio.play(f"{GROUND}{WALL}switch(name = s, initVal = 0) {{ {wall} }}").send("s.on")
    assert steer(play, 4)[-1, 1] == approx(4.65, abs=1e-3)
    assert steer(play, 4, forward=-1)[-1, 1] == approx(thickness / 2 + 0.25, abs=1e-3)


def test_a_box_the_size_of_a_room_holds_them_in(studio):
    assert steer(studio.play("object(size = 6, wall = 1)"), 3)[-1, 1] == approx(2.75, abs=1e-3)


def test_a_wall_that_grows_pushes_them(studio):
    play = studio.play(GROUND + WALL).step().send("wall.size 20 30 3 over 0.2").wait(0.3)
    assert play.world.visitor.feet == approx((0, -10.25, 0), abs=0.01)


def test_a_fast_floor_keeps_its_rider_whatever_else_it_is_told(studio):
    play = studio.play("""
        mover(name = m, endPos = "0 40 0") { object(name = p, shape = plane, size = 2, floor = 1) }""")
    play.send("m.start", "p.color red after 0.3", "m.print hello after 0.5").wait(1.1)
    assert play.world.visitor.feet == approx((0, 40, 0), abs=1e-6)
    play.send("p.translate 0.4 0 0", "p.rotate 0 0 90").step()
    assert (*play.world.visitor.feet, play.world.visitor.heading) == approx((0, 40, 0, 0), abs=1e-6)


def test_a_slanting_flight_meets_what_is_on_its_line(studio):
    play = studio.play(
        'navigator(fly = 1)\nobject(size = "6 0.3 9", translate = "0 5 8", wall = 1)'
    )
    assert steer(play, 1 / 60, forward=300, rise=300)[-1, 1] == approx(4.6, abs=1e-3)


def test_an_entity_does_not_stand_on_itself(studio):
    raft = 'entity(name = e, position = "0 5 3", followGround = 1) { object(floor = 1) }'
    assert studio.play(GROUND + raft).wait(0.2)["e"].world_position == approx((0, 5, 0))
