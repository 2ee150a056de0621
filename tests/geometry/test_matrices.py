from itertools import product

import numpy as np

from assets.samples import close
from xpy.geometry.matrices import (
    compose,
    inverse,
    nearest_rotation,
    transform_boxes,
    transform_points,
)
from xpy.geometry.rotations import about, from_euler

SHIFTS, ANGLES, SCALES = np.random.default_rng(1).normal(size=(3, 20, 3))
TURNS = from_euler(ANGLES * 90)
MATRICES = compose(SHIFTS, TURNS, SCALES)


def test_scale_then_rotate_then_translate():
    matrix = compose((10, 0, 0), about((0, 0, 1), 90), (2, 3, 4))
    close(transform_points(matrix, (1, 1, 1)), (7, 2, 4))
    close(compose(scale=2), np.diag([2, 2, 2, 1]))


def test_arrays_compose_as_each_would():
    close(MATRICES, list(map(compose, SHIFTS, TURNS, SCALES)))


def test_the_nearest_rotation_has_no_scale_or_mirroring():
    close(nearest_rotation(TURNS * abs(SCALES)[:, None]), TURNS)
    close(np.linalg.det(nearest_rotation(MATRICES[:, :3, :3])), 1)
    close(np.linalg.det(nearest_rotation(np.zeros((3, 3)))), 1)


def test_the_inverse_even_of_something_flattened():
    close(inverse(MATRICES[0]) @ MATRICES[0], np.eye(4))
    close(transform_points(inverse(compose((1, 0, 0), scale=(2, 2, 0))), (3, 4, 0)), (1, 2, 0))


def test_boxes_just_hold_their_turned_corners():
    box = np.array([(-1, 2, 0), (3, 4, 0.5)])
    points = np.array([transform_points(matrix, list(product(*box.T))) for matrix in MATRICES])
    close(transform_boxes(MATRICES, box), np.stack([points.min(1), points.max(1)], 1))
