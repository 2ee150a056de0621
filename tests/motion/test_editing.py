import numpy as np
import pytest

from motion.figures import apart, close, jolts, monster, stroll, throw, turn
from xpy.motion import (
    Displacement,
    Motion,
    MotionError,
    Skeleton,
    blend,
    displace,
    exp,
    find_cycle,
    join,
    loop,
    multiply,
    resample,
    rotate,
    smooth,
)

STRIDE = 32


def changed(motion, change):
    return Motion(motion.skeleton, motion.rate, motion.values + change)


def carried(motion, degrees, shift=(0, 0, 0)):
    """Turned about the vertical through the origin, by one angle or one a frame."""
    turns, slides = motion.quaternions().copy(), motion.translations().copy()
    yaw = exp(np.radians(degrees)[..., None] * np.array([0, 1, 0]))
    turns[:, 0], slides[:, 0] = multiply(yaw, turns[:, 0]), rotate(yaw, slides[:, 0]) + shift
    return motion.with_poses(turns, slides)


def shape(motion):
    origins, rotations = motion.placement()
    return (origins - origins[:, :1]) @ rotations[:, 0]


@pytest.mark.parametrize(("cycles", "gain"), [(1, 1), (6, 0.707), (40, 0)])
def test_smoothing_passes_slow_waves_stops_fast_ones_and_has_no_lag(cycles, gain):
    wave = np.sin(np.arange(241) / 120 * 2 * np.pi * cycles)
    motion = Motion(Skeleton(["a"], [-1], [[0, 0, 0]]), 120, np.outer(wave, [1, 0, 0, 1, 0, 0]))
    close(smooth(motion, 6).values, gain * motion.values, 0.002)


def test_smoothing_is_not_misled_by_angles_that_wrap():
    motion = throw()
    assert abs(np.diff(motion.values, axis=0)).max() > 90
    assert apart(smooth(motion, 8), motion).max() < 1


def test_jitter_and_spikes_are_removed_from_the_branch_asked_for():
    motion = resample(stroll(), 120)
    noisy = changed(motion, np.random.default_rng(0).normal(0, 1, motion.values.shape))
    assert apart(smooth(noisy), motion).mean() < apart(noisy, motion).mean() / 2.5
    arm = motion.skeleton.columns("LeftArm")
    close(smooth(noisy, branches=["LeftArm"]).values[:, : arm.start], noisy.values[:, : arm.start])
    for size in (60, 175):
        spike = np.zeros_like(motion.values)
        spike[100:102, arm.start] = size
        assert apart(smooth(changed(motion, spike), None, spikes=2), motion)[100:102].max() < 4
        close(
            np.delete(
                smooth(changed(motion, spike), None, spikes=2).values - motion.values, [100, 101], 0
            ),
            0,
        )


def test_resampling_keeps_the_timing_and_recovers_the_frames_between():
    motion = stroll()
    assert (resample(motion, 10).values == motion.values[::3]).all()
    fine = resample(motion, 120)
    assert (len(fine), fine.rate, fine.duration) == (421, 120, motion.duration)
    assert apart(fine[::4], motion).max() < 1e-9
    assert apart(resample(resample(motion, 47), 30)[:100], motion[:100]).max() < 0.2
    assert apart(resample(motion, speed=0.5)[::2], motion).max() < 1e-9


def test_a_displacement_is_exact_at_its_key_and_fades_around_it():
    motion = stroll()
    made = displace(
        motion,
        [Displacement(40, "Head", turn=(0, 30, 0)), Displacement(40, "Hips", move=(0, -9, 0))],
        ease=0.5,
    )
    before, after = motion.placement(), made.placement()
    close(
        after.rotations[40, 4],
        before.rotations[40, 3]
        @ turn("Y", 30)
        @ before.rotations[40, 3].T
        @ before.rotations[40, 4],
    )
    drop = (before.origins - after.origins)[:, 0, 1]
    close(drop[[25, 40, 55]], [0, 9, 0])
    assert (np.diff(drop[25:41]) > 0).all()
    assert abs(np.diff(drop, 2)).max() < 0.3
    close(made.values[np.r_[:26, 55:106]], motion.values[np.r_[:26, 55:106]])


def test_displacements_hold_pin_and_never_overshoot():
    motion = stroll()
    keys = [Displacement(10, "Hips", move=(5, 0, 0)), Displacement(12, "Hips", move=(20, 0, 0))]
    keys += [Displacement(60, "Hips", move=(21, 0, 0)), Displacement(80, "Hips")]
    shift = displace(motion, keys, ease=None).values[:, 0] - motion.values[:, 0]
    close(shift[[0, 10, 12, 60, 80, 105]], [5, 5, 20, 21, 0, 0])
    assert shift.max() <= 21 + 1e-9


def test_a_blend_runs_from_one_motion_to_the_other_wherever_the_second_stands():
    first, second = stroll(), resample(stroll(), 60, speed=2)
    second = displace(second, [Displacement(0, "Neck", turn=(40, 0, 0))], None)
    elsewhere = carried(second, 130, (500, 0, -70))
    assert apart(blend(first, elsewhere, 0), first).max() < 1e-6
    assert blend(first, elsewhere, 1).duration == pytest.approx(second.duration, abs=0.02)
    half = blend(first, elsewhere, 0.25)
    assert half.duration == pytest.approx(0.875 * first.duration, abs=0.02)
    close(half.values[:, first.skeleton.columns("Neck")], np.tile([0, 10, 0], (len(half), 1)), 1e-6)
    close(half.positions()[-1, 0], first.positions()[-1, 0], 1e-6)


def test_a_gesture_is_blended_onto_one_branch():
    first, second = stroll(), throw()
    made = blend(first, second, 1, branches=["RightArm"])
    arm = first.skeleton.branch("RightArm")
    close(np.delete(made.quaternions(), arm, 1), np.delete(first.quaternions(), arm, 1))
    close(abs((made.quaternions()[35, arm] * second.quaternions()[20, arm]).sum(1)), 1)


def test_matching_lines_up_footfalls():
    first = stroll()
    frames = np.arange(106) + 13 * np.sin(np.linspace(0, np.pi, 106))
    second = Motion.from_quaternions(first.skeleton, 30, *first.pose(frames))
    knee = first.skeleton.columns("LeftLeg").start + 1
    plain, matched = (
        blend(first, second, match=match).values[40:75, knee].max() for match in (False, True)
    )
    assert plain < 45 < 58 < matched


def test_a_join_carries_on_from_where_the_first_ends():
    whole = stroll()
    made = join(whole[:50], carried(whole[40:], -100, (300, 0, 20)), overlap=0.3)
    assert apart(made, whole).max() < 1e-6
    made = join(whole, resample(throw(), 60), overlap=0.5)
    assert len(made) == 106 + 61 - 16
    close(shape(made)[-1], shape(throw())[-1], 1e-6)
    assert jolts(made).max() < jolts(join(whole, throw(), 0)).max() / 4


def test_other_skeletons_are_refused():
    with pytest.raises(MotionError, match='only one has a joint "Hips"'):
        join(stroll(), monster(1))


@pytest.mark.parametrize("bend", [0, 0.8])
def test_the_cycle_is_one_stride_even_on_a_curve_after_standing_still(bend):
    motion = carried(stroll(), bend * np.arange(106))[np.r_[np.zeros(40, int), :106]]
    noisy = changed(motion, np.random.default_rng(0).normal(0, 0.05, motion.values.shape))
    first, last, mismatch = find_cycle(noisy)
    assert (last - first, first >= 38, mismatch < 0.1) == (STRIDE, True, True)
    assert find_cycle(throw()[:40]).mismatch > 0.5


def test_looping_a_perfect_cycle_gives_the_motion_back():
    motion = stroll()
    assert apart(loop(motion, 5, 5 + STRIDE, repeats=3), motion[5 : 6 + 3 * STRIDE]).max() < 0.5


@pytest.mark.parametrize("in_place", [False, True])
def test_a_poor_cycle_is_closed_with_no_step_or_kink(in_place):
    motion = carried(stroll(), 0.2 * np.arange(106))
    made = loop(motion, 3, 32, repeats=3, in_place=in_place)
    close(shape(made)[29:], shape(made)[:-29], 1e-6)
    close(made.placement().rotations[-1], made.placement().rotations[0])
    assert jolts(made).max() < 1.3 * jolts(motion).max()
    travel = made.positions()[-1, 0] - made.positions()[0, 0]
    close(
        [travel[1], np.linalg.norm(travel)],
        [0, 0 if in_place else 3 * 29 * 4],
        1e-6 if in_place else 9,
    )


def test_a_cycle_that_turns_goes_round():
    quarter = carried(changed(stroll(), np.eye(54)[0] * 200), -90 / STRIDE * np.arange(106))
    made = loop(quarter, 0, STRIDE, repeats=4)
    assert apart(made[[0]], made[[-1]]) < 1e-4 < 200 < apart(made[[0]], made[[2 * STRIDE]])


def test_a_figure_under_a_fixed_anchor_is_still_carried():
    motion, old = stroll(), stroll().skeleton
    anchored = Skeleton(
        ["Reference", *old.names],
        [-1, *old.parents + 1],
        [[0, 0, 0], *old.offsets],
        [[0, 0, 0], *old.ends],
        [(), *old.channels],
    )
    made = loop(Motion(anchored, 30, motion.values), repeats=2)
    assert len(made) == 2 * STRIDE + 1
    close(np.diff(made.positions()[:, 1, 2]), 4, 1e-4)


@pytest.mark.parametrize("frames", [1, 2, 3])
@pytest.mark.parametrize("seed", range(8))
def test_every_edit_takes_any_skeleton_and_the_shortest_motions(frames, seed):
    motion = monster(seed, frames, tilted=seed % 2)
    for made in (
        smooth(motion, spikes=3),
        resample(motion, 47),
        displace(motion, [Displacement(0, 0, (1, 2, 3), (1, 2, 3))]),
        blend(motion, motion[::-1], match=True),
        join(motion, motion),
        *([loop(motion, *find_cycle(motion, 0)[:2])] if frames == 3 else []),
    ):
        assert np.isfinite(made.positions()).all()


@pytest.mark.parametrize(
    "attempt",
    [
        lambda m: smooth(m, 0),
        lambda m: smooth(m, np.nan),
        lambda m: smooth(m, spikes=-1),
        lambda m: resample(m, 0),
        lambda m: resample(m, 1e12),
        lambda m: displace(m, [Displacement(999, "Head")]),
        lambda m: displace(m, [Displacement(1, "Head", (0, np.inf, 0))]),
        lambda m: displace(m, [Displacement(1, "Head", (0, 1, 0))] * 2),
        lambda m: blend(m, m, 1.5),
        lambda m: join(m, m, -1),
        lambda m: find_cycle(m[:5]),
        lambda m: loop(m, 3),
        lambda m: loop(m, 3, 4),
        lambda m: loop(m, repeats=10**9),
    ],
)
def test_what_cannot_be_done_is_refused(attempt):
    with pytest.raises(MotionError):
        attempt(stroll())
