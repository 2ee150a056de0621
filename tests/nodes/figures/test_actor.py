import subprocess
import sys

import numpy as np
import pytest

import needs
from motion.figures import stroll
from nodes.figures.humanoid import person
from xpy.motion import Motion, exp, load, loop, multiply, rotate, save
from xpy.nodes.figures import survey
from xpy.world.inputs import STEP


def points(play, name="a"):
    return play[name].joint_matrices[:, :3, 3]


def test_a_clip_that_does_not_loop_finishes_on_time_and_then_costs_nothing(studio):
    play = studio.play("actor(name = a, clip = wave, loop = 0, speed = 2)").wait(1.2)
    assert [(each.time, each.args) for each in play.happened("a.finished")] == [(1, ["wave"])]
    assert play.frame.drawings is play.step().frame.drawings
    assert play.send("a.start").wait(1.1).times("a.finished") == [1, pytest.approx(2.2167)]


def test_a_walk_travels_round_its_loop_or_keeps_to_its_spot(studio):
    play = studio.play(
        'actor(name = a, clip = walk, rotate = "0 0 90")\nactor(name = b, clip = walk, travel = 0)'
    ).wait(1.1)
    stride = play["a"].world_position[0]
    assert 1.1 < stride < 1.6
    assert play.wait(2.2)["a"].world_position == pytest.approx((3 * stride, 0, 0), abs=0.02)
    assert play.times("a.looped") == [1.1, 2.2, 3.3] and play["b"].world_position == (0, 0, 0)
    play.send("a.rotate 0 0 180").wait(1.1)
    assert play["a"].world_position == pytest.approx((3 * stride, stride, 0), abs=0.03)


def write_arc(studio, degrees=90, onward=1):
    """Two strides that turn to the left. Gives their seconds."""
    walk = loop(stroll(), repeats=2)
    turns, slides = walk.quaternions().copy(), walk.translations().copy()
    yaws = exp(np.radians(np.linspace(0, degrees, len(walk)))[:, None] * (0, 1, 0))
    steps = rotate(yaws[1:], np.diff(slides[:, 0], axis=0)) * (onward, 1, onward)
    turns[:, 0], slides[1:, 0] = multiply(yaws, turns[:, 0]), slides[0, 0] + steps.cumsum(0)
    save(Motion.from_quaternions(walk.skeleton, walk.rate, turns, slides), studio.folder / "arc.bvh")  # fmt: skip
    return walk.duration


def heading(play, name="a"):
    """Of its hips, in degrees to the left of -Y."""
    left, right = (points(play, name)[play[name].rig.find(it + "UpperLeg")] for it in ("left", "right"))  # fmt: skip
    return np.degrees(np.arctan2(*(left - right)[1::-1]))


@pytest.mark.parametrize("figure", ["", "model = p.glb, scale = 2"])
def test_a_turning_walk_goes_round_and_the_next_clip_goes_on_that_way(studio, figure):
    lap = write_arc(studio)
    studio.write("p.glb", person())
    play = studio.play(f"actor(name = a, clip = arc.bvh, {figure})")
    first, facing = points(play), heading(play)
    assert abs(facing) < 10
    assert heading(play.wait(lap)) == pytest.approx(facing + 90, abs=1)
    assert np.linalg.norm(play.wait(lap)["a"].world_position) > 1.5
    assert points(play.wait(2 * lap)) == pytest.approx(first, abs=0.01)
    start = play.wait(lap).send("a.play walk").wait(0.5)["a"].world_position
    x, y, _ = np.subtract(play.wait(1.1)["a"].world_position, start)
    assert x > 1 and abs(y) < 0.02
    assert points(play.send("a.reset")) == pytest.approx(first, abs=1e-4)


def test_a_turning_walk_keeps_its_shape_its_trace_and_its_way_whatever_it_is_told(studio):
    lap = write_arc(studio, 130)
    play = studio.play("actor(name = a, clip = arc.bvh)\nactor(name = b, clip = arc.bvh)")
    motion, frames = load(studio.folder / "arc.bvh"), [0, 20, 45]
    ours = np.concatenate([points(play.send(f"a.seek {n / motion.rate}")) for n in frames])
    theirs = motion[frames].positions().reshape(-1, 3)
    apart, wanted = (np.linalg.norm(it[:, None] - it, axis=-1) for it in (ours, theirs))
    assert apart == pytest.approx(wanted * apart.max() / wanted.max(), abs=1e-4)
    play.send("a.seek 0").wait(2.4 * lap).send("a.seek 0.1", f"a.seek {play['b'].time}")
    assert points(play.send("a.blend 1", "a.loop 0", "a.loop 1").wait(lap)) == pytest.approx(points(play, "b"), abs=1e-3)  # fmt: skip
    traced = survey.joints(play["a"], np.array([play["a"].time]))[0, : len(motion.skeleton)]
    matrix = survey.to_world(play["a"])
    assert traced @ matrix[:3, :3].T + matrix[:3, 3] == pytest.approx(points(play), abs=1e-3)
    for told in ("mix walk", "mixShare 0.2", "travel 0", "travel 1", "play clap", "stop"):
        facing, place = heading(play), play["a"].world_position
        play.send(f"a.{told}").step()
        assert abs(heading(play) - facing) < 10
        assert play["a"].world_position == pytest.approx(place, abs=0.05)
    assert play.faults == []


def test_a_turning_walk_mixed_with_a_straight_one_turns_less(studio):
    lap = write_arc(studio)
    play = studio.play("actor(name = a, clip = arc.bvh, mix = walk)")
    facing, lap = heading(play), (lap + 1.1) / 2
    assert heading(play.wait(2 * lap)) == pytest.approx(facing + 90, abs=1)


@pytest.mark.parametrize(("onward", "travel"), [(0, 1), (1, 0)])
def test_what_turns_on_its_spot_begins_each_lap_facing_the_front(studio, onward, travel):
    lap = write_arc(studio, onward=onward)
    play = studio.play(f"actor(name = a, clip = arc.bvh, travel = {travel})")
    facing = heading(play)
    assert heading(play.wait(lap)) == pytest.approx(facing, abs=1)


def test_shadows_fall_one_way_however_their_figures_turn(studio):
    write_arc(studio)
    play = studio.play(
        'actor(clip = arc.bvh, shadow = 1)\nactor(clip = walk, shadow = 1, rotate = "0 0 70")\n'
        "armature(name = a, skeleton = walk, shadow = 1)"
    )
    drawings = play.send("a.rotate 0 0 -100").wait(3).frame.drawings
    uprights = drawings.matrix[drawings.model > 0][:, :3, 2]
    fallen = uprights[uprights[:, 2] < 0.01 * np.linalg.norm(uprights, axis=1)]
    assert fallen[:, :2] / np.linalg.norm(fallen, axis=1)[:, None] == pytest.approx(np.tile((0.6, 0.8), (3, 1)), abs=1e-3)  # fmt: skip


def test_no_joint_jumps_whatever_it_is_told(studio):
    play = studio.play(
        "actor(name = a, clip = walk, blend = 0.5) { joint(name = j, bone = leftHand) }"
    )
    told = {20: "play wave", 30: "play rhumba", 70: "gesture leftUpperArm clap", 90: "speed 1.5", 100: "play walk", 150: "travel 0", 160: "stop"}  # fmt: skip
    track, hand = [], []
    for step in range(200):
        if step in told:
            before = points(play)
            assert points(play.send(f"a.{told[step]}")) == pytest.approx(before, abs=1e-3)
        track.append(points(play.step()))
        hand.append(play["j"].world_position)
    assert np.linalg.norm(np.diff(track, axis=0), axis=-1).max() < 0.16
    assert np.array(hand) == pytest.approx(np.array(track)[:, play["a"].rig.find("leftHand")], abs=1e-4)  # fmt: skip
    assert play.faults == []


def test_it_slows_to_a_stand_without_sliding_back(studio):
    play = studio.play("actor(name = a, clip = walk)").wait(1).send("a.play clap over 1")
    steps = -np.diff([play.step()["a"].world_position[1] for _ in range(70)])
    assert steps[0] > 0.015 and steps.min() > -1e-4 and abs(steps[-1]) < 1e-4


def test_a_gesture_plays_on_one_branch_alone(studio):
    play = studio.play("actor(name = a, clip = walk)\nactor(name = b, clip = walk)")
    play.send("a.gesture rightUpperArm wave").wait(1)
    moved = np.linalg.norm(points(play) - points(play, "b"), axis=1) > 1e-4
    assert [play["a"].rig.names[n] for n in np.flatnonzero(moved)] == ["Relbow", "Rwrist"]
    assert points(play.wait(1.1)) == pytest.approx(points(play, "b"), abs=1e-4)
    assert play.times("a.gestured") == [2]


def test_two_clips_mix_in_step(studio):
    play = studio.play(
        "actor(name = a, clip = walk, mix = rhumba, mixShare = 1)\nactor(name = b, clip = rhumba, skeleton = walk)\n"
        "actor(name = half, clip = walk, mix = rhumba)\nactor(name = whole, clip = walk)"
    ).wait(1.1)
    assert points(play) == pytest.approx(points(play, "b"), abs=1e-3)
    stride = play["whole"].world_position[1]
    assert play.wait(0.25).times("half.looped") == [1.35]
    assert play["half"].world_position[1] == pytest.approx(stride / 2, abs=0.01)


def test_the_frame_rate_a_sleep_and_a_crowd_change_nothing(studio):
    scene = "switch(name = s) { actor(name = a, clip = walk) { when activated -> speed 1 } }\n"
    scene += "timeTrigger(name = t, time = 0.51) { when timesUp -> a.play rhumba }\nwhen start -> t.start\n"
    smooth, coarse = studio.play(scene).wait(0.7), studio.play(scene + "actor(clip = clap, skeleton = walk)\n" * 3)  # fmt: skip
    coarse.step(21 * STEP).step(21 * STEP)
    assert points(coarse) == pytest.approx(points(smooth), abs=1e-4)
    coarse.send("s.off").wait(0.5).send("s.on").wait(0.5)
    assert points(coarse) == pytest.approx(points(smooth.wait(0.5)), abs=1e-4)
    assert coarse.frame.drawings.poses[0].joints == pytest.approx(smooth.frame.drawings.poses[0].joints, abs=1e-3)  # fmt: skip


@pytest.mark.parametrize("node", ["actor(name = a, clip = walk, skip = 0.3)", "puppet(name = a, motions = 'walk clap', noise = 1, seed = 2)"])  # fmt: skip
@pytest.mark.parametrize("reset", ["a.reset", "%world.resetTree"])
def test_a_reset_begins_it_again(studio, node, reset):
    play = studio.play(node.replace("'", '"') + " { joint(bone = head) { object() } }")
    first, later = points(play), points(play.wait(0.5))
    play.send("a.play wave", "a.bend head 0 0 50", "a.speed 3").wait(0.4).send(reset)
    assert points(play) == pytest.approx(first, abs=1e-4)
    assert points(play.wait(0.5)) == pytest.approx(later, abs=1e-4) and play.faults == []


def test_an_actor_may_begin_with_nothing_and_refuses_a_clip_that_cannot_fit(studio):
    studio.write("rod.bvh", "HIERARCHY\nROOT rod {\nOFFSET 0 0 0\nCHANNELS 1 Zrotation\nEnd Site {\nOFFSET 0 1 0\n}\n}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n90\n")  # fmt: skip
    play = studio.play("actor(name = a) { joint(name = j, bone = head) }")
    assert play.drawn == 0 and play.send("a.play walk").wait(0.2).drawn == 1
    assert play["j"].world_position[2] > 1.4
    (fault,) = play.send("a.play rod.bvh").wait(0.2).faults
    assert "does not fit" in fault.message and play["a"].time == pytest.approx(0.4)
    assert points(play.send("a.clip none").wait(0.5))[:, 2].max() > 1.4 and len(play.faults) == 1


@pytest.mark.parametrize("form", ["euler", "quaternion", "exponential"])
@pytest.mark.parametrize("name", ["cmu_02_01.amc", "rokoko_jesse_dance.bvh"])
def test_a_capture_keeps_its_shape_exactly(studio, name, form):
    path = needs.shared(f"data/motion/{name}")
    motion = load(path)
    play = studio.play(
        f'actor(name = a, clip = "{path}", loop = 0, active = 0, kinematics = {form})'
    )
    ours = np.concatenate([points(play.send(f"a.seek {n / motion.rate}")) for n in (0, 150, 300)])
    theirs = motion[[0, 150, 300]].placement().origins.reshape(-1, 3)
    apart, wanted = (np.linalg.norm(it[:, None] - it, axis=-1) for it in (ours, theirs))
    assert apart == pytest.approx(wanted * apart.max() / wanted.max(), abs=1e-4)


def test_a_puppet_goes_on_with_what_is_added_and_rests_when_cleared(studio):
    play = studio.play("puppet(name = a, loop = 0)")
    rest = points(play)
    play.send("a.add clap").wait(2)
    assert play.times("a.finished") == [pytest.approx(1.667, abs=0.02)]
    before = points(play)
    assert points(play.send("a.noise 1", "a.add wave")) == pytest.approx(before, abs=1e-3)
    assert [each.noisy for each in play["a"].queue] == [False, True]
    assert points(play.wait(1.5))[play["a"].rig.find("rightHand"), 2] > 1.5
    assert points(play.send("a.clear").wait(0.5)) == pytest.approx(rest, abs=0.02)


def test_a_puppets_noise_comes_from_the_seed(studio):
    def after(seed):
        return points(studio.play("puppet(name = a, motions = idle, noise = 1)", seed=seed).wait(1))

    assert (after(1) == after(1)).all() and abs(after(1) - after(2)).max() > 0.02


def test_a_scene_with_actors_never_imports_numba(studio):
    studio.write("p.glb", person())
    scene = studio.write("s.xp", "actor(model = p.glb, clip = walk)\npuppet(motions = clap)")
    code = "import sys, xpy; xpy.load(sys.argv[1]).step(); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, scene]).returncode == 0
