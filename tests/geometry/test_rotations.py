import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assets.samples import close
from xpy.geometry.rotations import (
    Y_UP_TO_Z_UP,
    about,
    facing,
    from_euler,
    from_quaternion,
    normalized,
    slerp,
    to_euler,
    to_quaternion,
)

X, Y, Z = np.eye(3)
angle = st.floats(-360, 360) | st.sampled_from([0, 90, -90, 180])
angles = st.tuples(angle, angle, angle)
directions = st.tuples(*[st.integers(-9, 9)] * 3).filter(any)


def test_the_right_hand_rule():
    close([about(X, 90) @ Y, about(Y, 90) @ Z, about(5 * Z, 90) @ X], [Z, X, Y])
    close(about((0, 0, 0), 90), np.eye(3))
    close(Y_UP_TO_Z_UP @ (1, 2, 3), (1, -3, 2))


@given(angles)
def test_rotate_turns_about_y_then_x_then_z(xyz):
    close(from_euler(xyz), about(Z, xyz[2]) @ about(X, xyz[0]) @ about(Y, xyz[1]))


@given(angles)
def test_angles_and_quaternions_give_the_rotation_back(xyz):
    rotation = from_euler(xyz)
    close(from_euler(to_euler(rotation)), rotation)
    close(from_quaternion(to_quaternion(rotation)), rotation)
    assert abs(to_euler(rotation)[0]) <= 90


def test_a_quaternion_has_w_first_and_any_length():
    close(from_quaternion((3, 0, 0, 3)), about(Z, 90))
    close(from_quaternion((0, 0, 0, 0)), np.eye(3))


@given(directions)
def test_facing_points_y_without_roll(direction):
    turn = facing(direction)
    close(turn @ Y, normalized(direction))
    close(turn[2, 0], 0)
    assert turn[2, 2] >= 0


def test_facing_straight_down_does_not_depend_on_the_sign_of_zero():
    close(facing(-Z), about(X, -90))


@given(directions, st.floats(-179, 179), st.floats(0, 1), st.sampled_from([1, -1]))
def test_slerp_takes_the_short_way_at_an_even_speed(axis, degrees, share, sign):
    start = from_euler((10, 20, 30))
    end = sign * to_quaternion(about(axis, degrees) @ start)
    between = from_quaternion(slerp(to_quaternion(start), end, share))
    close(between, about(axis, degrees * share) @ start)


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (from_euler, (3,)),
        (facing, (3,)),
        (from_quaternion, (4,)),
        (to_euler, (3, 3)),
        (to_quaternion, (3, 3)),
    ],
)
def test_an_array_gives_what_each_value_would(function, shape):
    values = np.random.default_rng(1).normal(size=(2, 5, *shape))
    close(function(values), [[function(value) for value in row] for row in values])
