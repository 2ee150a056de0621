import numpy as np
import pytest

import needs
from motion.figures import AMC, ASF, apart, close, jolts, monster, stroll
from xpy.geometry.rotations import normalized
from xpy.motion import (
    AssetError,
    Limb,
    Motion,
    MotionError,
    hold_to_limits,
    load,
    load_limits,
    place,
    reach,
    with_limits,
)


@pytest.fixture
def leg(put):
    put("a.asf", ASF)
    return load(put("a.amc", AMC))


def standing():
    motion = stroll()
    return Motion(motion.skeleton, 30, [[0, 94, 0] + [0] * 51])


def bend(motion, joint, frame=0):
    """Degrees about X at a knee or elbow, from the positions alone."""
    at = motion.skeleton.index(joint)
    upper, lower = np.diff(motion.positions()[frame, at - 1 : at + 2], axis=0)
    axis = motion.placement_at(frame).rotations[at - 1, :, 0]
    return np.degrees(np.arctan2(np.cross(upper, lower) @ axis, upper @ lower))


def test_a_limb_begins_at_the_trunk():
    motion = stroll()

    def names(*arguments):
        return [motion.skeleton.names[joint] for joint in Limb(motion, *arguments).joints]

    assert names("LeftHand") == ["LeftArm", "LeftForeArm", "LeftHand"]
    assert names("RightFoot") == ["RightUpLeg", "RightLeg", "RightFoot"]
    assert names("LeftHand", "Spine")[:3] == ["Spine", "Chest", "LeftArm"]
    for arguments in (["Hips"], ["LeftHand", "Head"], ["Nose"]):
        with pytest.raises(MotionError):
            names(*arguments)


def test_every_place_that_the_limits_allow_is_reached_within_them(leg):
    chance, (least, most) = np.random.default_rng(0), leg.skeleton.limits[6:].T
    for _ in range(40):
        values = leg.values.copy()
        values[1, 6:] = chance.uniform(least, most)
        target = Motion(leg.skeleton, 120, values).positions()[1, 3]
        made, miss = reach(leg, "tibia", target, 1, ease=0)
        assert miss < 0.02
        close(np.linalg.norm(made.positions()[1, 3] - target), miss)
        assert made.skeleton is leg.skeleton
        assert ((made.values[1, 6:] >= least - 1e-9) & (made.values[1, 6:] <= most + 1e-9)).all()
        assert (made.values[[0, 2]] == leg.values[[0, 2]]).all()


def test_a_place_that_the_limits_forbid_is_missed_and_said_to_be(leg):
    made, miss = reach(leg, "tibia", leg.positions()[0, 1], 0)
    assert miss > 1.5
    assert made.values[0, -1] == pytest.approx(150)


def test_beyond_its_reach_a_limb_points_at_the_target():
    made, miss = reach(standing(), "LeftHand", (18, 141, 100), 0)
    close(made.positions()[0, 7], [18, 141, 55], 0.5)
    assert miss == pytest.approx(45, abs=0.05)


@pytest.mark.parametrize("make", [standing, stroll])
def test_with_no_limits_given_knees_and_elbows_bend_as_a_bodys_do(make):
    motion, chance = make(), np.random.default_rng(1)
    for end, middle, sign in (("LeftFoot", "LeftLeg", 1), ("RightHand", "RightForeArm", -1)):
        at = motion.skeleton.index(end)
        start = motion.positions()[0, at]
        for shift in [(0, 20, 0), *chance.uniform((-15, 12, -5), (15, 30, 25), (8, 3))]:
            made, miss = reach(motion, end, start + shift, 0, ease=0)
            assert miss < 0.01
            assert 0 < sign * bend(made, middle) <= 155
            sideways = (
                made.placement_at(0).rotations[at - 2].T @ made.placement_at(0).rotations[at - 1]
            )
            close(sideways[:, 0], [1, 0, 0], 1e-6)


def test_given_limits_take_the_place_of_the_usual_ones(put):
    motion = standing()
    target = motion.positions()[0, 13] + (0, 40, 0)
    text = (
        "format 1\n# a stiff knee\nleftleg rx 0 30\nLeftLeg Yrotation 0 0\nLeftLeg zrotation 0 0\n"
    )
    made, miss = reach(load_limits(put("a.txt", text), motion), "LeftFoot", target, 0)
    assert bend(made, "LeftLeg") == pytest.approx(30)
    assert miss > 10 > 0.01 > reach(motion, "LeftFoot", target, 0)[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Tail rx 0 1", "no joint"),
        ("Head tx 0 1", "no channel"),
        ("Head rx 5 1", "least and then"),
        ("Head 0 1", "expected"),
        ("Head rx a 1", "not a number"),
        ("format 2", "format"),
    ],
)
def test_a_bad_line_of_limits(put, line, cause):
    with pytest.raises(AssetError, match=f"line 2: .*{cause}"):
        load_limits(put("a.txt", f"\n{line}"), stroll())


def test_holding_to_limits_knows_a_whole_turn_from_an_excess():
    motion = with_limits(standing()[[0] * 4], {("Head", "Xrotation"): (-20, 40)})
    values, column = motion.values.copy(), motion.skeleton.columns("Head").start + 1
    values[:, column] = 10, 50, 350, -90
    assert hold_to_limits(Motion(motion.skeleton, 30, values)).values[:, column].tolist() == [
        10,
        40,
        -10,
        -20,
    ]


def test_dragging_moves_the_limb_alone_and_never_jumps():
    motion = stroll()
    limb, before = Limb(motion, "RightHand"), motion.positions()[20]
    found, last = None, before
    for step in np.linspace(0, 1, 80):
        target = before[10] + (-20 * np.sin(step * 3), 85 * step, 45 * np.sin(step * 2.5))
        found = limb.reach(20, target, found)
        now = place(motion.skeleton, *found.pose).origins
        close(np.linalg.norm(now[10] - target), found.miss)
        assert np.linalg.norm(now - last, axis=1).max() < 6
        last = now
    assert found.miss < 0.01
    close(np.delete(last, [9, 10], 0), np.delete(before, [9, 10], 0))


def test_a_foot_is_pinned_flat_and_eased_in_and_out():
    motion = stroll()
    spot = motion.positions()[50, 13] + (0, 12, 0)
    made, miss = reach(motion, "LeftFoot", spot, 46, 54, ease=0.4, keep_turn=True)
    assert miss < 0.01
    close(made.positions()[46:55, 13], np.tile(spot, (9, 1)), 0.01)
    close(made.placement().rotations[46:55, 13], motion.placement().rotations[46:55, 13], 0.01)
    assert apart(made, motion)[np.r_[:35, 66:106]].max() < 0.01
    assert jolts(made).max() < 3 * jolts(motion).max()


@pytest.mark.parametrize("seed", range(20))
def test_any_skeleton_gets_no_farther_from_the_target(seed):
    motion = monster(seed, tilted=seed % 2)
    joint = len(motion.skeleton) - 1
    target = motion.positions()[2, joint] + 1
    try:
        made, miss = reach(motion, joint, target, 2)
    except MotionError:
        return
    close(np.linalg.norm(made.positions()[2, joint] - target), miss, 1e-6)
    assert miss <= np.sqrt(3) + 1e-9


@pytest.mark.parametrize("keep_turn", [False, True])
@pytest.mark.parametrize(("joint", "shift"), [("lwrist", (-1.2, 1, 2.6)), ("lfoot", (0.9, 3, -1))])
def test_a_real_capture_gains_no_pops(joint, shift, keep_turn):
    motion = load(needs.shared("data/motion/cmu_01_01.amc"))
    path = motion.positions()[100:180, motion.skeleton.index(joint)]
    made, miss = reach(motion, joint, path + shift, 100, 179, keep_turn=keep_turn)
    assert miss < 0.05
    assert jolts(made).max() < 2 * jolts(motion).max()


def test_a_hand_dragged_wildly_about_is_not_left_caught_on_a_limit():
    motion, chance = stroll(), np.random.default_rng(0)
    limb, (shoulder, _, hand) = Limb(motion, "RightHand"), motion.positions()[50, 8:11]
    found, last = None, hand
    for way in normalized(chance.normal(size=(20, 3))):
        target = shoulder + 45 * way * (1, 1, np.sign(way[2]))
        for step in np.linspace(last, target, 8):
            found = limb.reach(50, step, found)
        assert found.miss < limb.reach(50, target).miss + 3
        last = target
