import itertools
import subprocess
import sys

import numpy as np
import pytest

from motion.figures import close, monster, plainly, stroll, turn
from xpy.geometry.rotations import from_quaternion
from xpy.motion import (
    Motion,
    MotionError,
    Skeleton,
    exp,
    inverse,
    log,
    measure,
    multiply,
    place,
    rotate,
)
from xpy.motion.skeleton import TURNS


@pytest.mark.parametrize("seed", range(15))
def test_positions_match_plain_matrix_products(engine, seed):
    motion = monster(seed, frames=37)
    close(motion.positions(), plainly(motion))


@pytest.mark.parametrize("seed", range(15))
def test_the_three_forms_and_single_poses_agree(engine, seed):
    motion = monster(seed, tilted=seed % 2)
    expected = motion.placement()
    for form in ("quaternion", "exponential"):
        close(motion.positions(form), motion.positions())
        close(motion.placement(form).rotations, expected.rotations)
    for single in (motion.placement_at(3), place(motion.skeleton, *motion.pose(3))):
        close(single.origins, expected.origins[3])
        close(single.rotations, expected.rotations[3])


def test_quaternion_helpers_agree_with_matrices():
    chance = np.random.default_rng(0)
    maps, vectors = chance.uniform(-1.8, 1.8, (2, 50, 3))
    a, b = exp(maps), exp(vectors)
    close(from_quaternion(exp([0, np.radians(40), 0])), turn("Y", 40))
    close(from_quaternion(multiply(a, b)), from_quaternion(a) @ from_quaternion(b))
    close(rotate(a, vectors), (from_quaternion(a) @ vectors[..., None])[..., 0])
    close(multiply(a, inverse(a)), np.tile([1, 0, 0, 0], (50, 1)))
    close(log(a), maps)
    close(log(-a), maps)
    close(log(exp([[0, 0, 0], [1e-12, 0, 0]])), [[0, 0, 0], [1e-12, 0, 0]], 1e-20)


@pytest.mark.parametrize("seed", range(25))
def test_poses_go_back_into_the_channels_that_they_came_from(seed):
    motion = monster(seed, tilted=seed % 2)
    again = Motion.from_quaternions(
        motion.skeleton, 30, motion.quaternions(), motion.translations()
    )
    assert again.skeleton is motion.skeleton
    close(again.placement().rotations, motion.placement().rotations)
    close(
        motion.with_poses(motion.quaternions(), motion.translations()).values, motion.values, 1e-6
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_joint_gains_the_channels_that_it_lacks(seed):
    skeleton, chance = monster(seed, tilted=True).skeleton, np.random.default_rng(seed)
    turns, slides = (
        exp(chance.normal(size=(4, len(skeleton), 3))),
        chance.normal(size=(4, len(skeleton), 3)),
    )
    made = Motion.from_quaternions(skeleton, 30, turns, slides)
    close(made.positions(), place(skeleton, turns, slides).origins)


@pytest.mark.parametrize("order", list(itertools.permutations(TURNS)))
@pytest.mark.parametrize("axis", range(3))
def test_angles_run_on_through_whole_turns_and_gimbal_lock(order, axis):
    skeleton, degrees = Skeleton(["a"], [-1], [[0, 0, 0]], channels=[order]), np.arange(0, 800, 5)
    made = Motion.from_quaternions(
        skeleton, 30, exp(np.radians(degrees)[:, None, None] * np.eye(3)[axis])
    )
    close(made.values, np.outer(degrees, [name == TURNS[axis] for name in order]), 1e-6)
    assert ((made.quaternions()[1:] * made.quaternions()[:-1]).sum(-1) > 0).all()


def test_a_pose_between_frames_is_slerped_and_one_outside_is_held():
    motion = Motion(
        Skeleton(["a"], [-1], [[0, 0, 0]]), 30, [[0, 0, 0, 170, 0, 0], [4, 0, 0, -150, 0, 0]]
    )
    turns, slides = motion.pose([0.25, -3, 9])
    close(from_quaternion(turns[:, 0]), [turn("Z", 180), turn("Z", 170), turn("Z", -150)])
    close(slides[:, 0, 0], [1, 0, 4])


def test_joints_are_found_by_forgiving_names():
    skeleton = Skeleton(["rig:Hips", "Tip", "Tip", "Tip#2"], [-1, 0, 1, 0], np.ones((4, 3)))
    assert [skeleton.index(name) for name in ("hips", "Tip", "Tip#3", "tip#2", 1)] == [
        0,
        1,
        2,
        3,
        1,
    ]
    assert (skeleton.chain(2), skeleton.branch("Tip")) == ([0, 1, 2], [1, 2])
    with pytest.raises(MotionError, match='did you mean "LeftHand"'):
        stroll().skeleton.index("left hnd")


def test_nonsense_is_refused_and_a_motion_cannot_be_changed():
    motion = stroll()
    for attempt in (
        lambda: Skeleton(["a", "b"], [1, -1], np.zeros((2, 3))),
        lambda: Skeleton(["a"], [-1], [[0, np.nan, 0]]),
        lambda: Motion(motion.skeleton, 0, motion.values),
        lambda: Motion(motion.skeleton, 30, motion.values[:, 1:]),
        lambda: Motion.from_quaternions(motion.skeleton, 30, motion.quaternions() * 0),
        lambda: place(motion.skeleton, motion.quaternions()[:, 1:]),
    ):
        with pytest.raises(MotionError):
            attempt()
    for array in (motion.values, motion.quaternions(), motion.skeleton.offsets):
        assert not array.flags.writeable


def test_a_figure_is_measured_whichever_way_up_it_is():
    motion = stroll()
    turns, slides = motion.quaternions().copy(), motion.translations().copy()
    tip = exp([np.pi / 2, 0, 0])
    turns[:, 0], slides[:, 0] = (
        multiply(tip, turns[:, 0]),
        rotate(tip, slides[:, 0]) + np.array([0, 0, 50]),
    )
    for each, up, ground in (
        (motion, [0, 1, 0], 0),
        (motion.with_poses(turns, slides), [0, 0, 1], 50),
    ):
        build = measure(each)
        assert (build.up.tolist(), build.unit) == (up, "centimetres")
        close([build.height, build.ground], [174, ground], 5)


def test_importing_the_library_does_not_import_numba():
    code = "import sys, xpy.motion; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
