"""Rotations as 3x3 matrices for column vectors. Angles are degrees; quaternions are (w, x, y, z).

Each function takes one value or an array of them.
"""

import numpy as np
from numpy.typing import ArrayLike

from xpy.geometry.arrays import Array

# Stands a Y-up model upright: (x, y, z) becomes (x, -z, y).
Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])

_EYE = np.eye(3)
# v @ _CROSS is the flattened matrix of "v cross ...".
_CROSS = np.cross(_EYE[:, None], _EYE[None]).transpose(0, 2, 1).reshape(3, 9)


def from_euler(angles: ArrayLike) -> Array:
    """The scenefile's `rotate = "x y z"`: about Y first, then X, then Z."""
    radians = np.radians(np.asarray(angles, float))
    (sx, sy, sz), (cx, cy, cz) = np.sin(radians).T, np.cos(radians).T
    columns = [
        [cz * cy - sz * sx * sy, sz * cy + cz * sx * sy, -cx * sy],
        [-sz * cx, cz * cx, sx],
        [cz * sy + sz * sx * cy, sz * sy - cz * sx * cy, cx * cy],
    ]
    return np.array(columns).T


def to_euler(rotation: ArrayLike) -> Array:
    """The inverse of `from_euler`, with X between -90 and 90."""
    m = np.asarray(rotation, float)
    cx = np.hypot(m[..., 2, 0], m[..., 2, 2])
    locked = cx < 1e-8
    x = np.arctan2(m[..., 2, 1], cx)
    y = np.where(locked, 0, np.arctan2(-m[..., 2, 0], m[..., 2, 2]))
    z = np.where(
        locked, np.arctan2(m[..., 1, 0], m[..., 0, 0]), np.arctan2(-m[..., 0, 1], m[..., 1, 1])
    )
    return np.asarray(np.degrees(np.stack([x, y, z], -1)))


def about(axis: ArrayLike, angle: ArrayLike) -> Array:
    """A turn about `axis` by the right-hand rule. An axis of no length gives no turn."""
    cross = _cross_matrix(normalized(axis))
    radians = np.radians(np.asarray(angle, float))[..., None, None]
    return np.asarray(_EYE + np.sin(radians) * cross + (1 - np.cos(radians)) * (cross @ cross))


def facing(direction: ArrayLike) -> Array:
    """The turn that points +Y along `direction`, with no roll."""
    x, y, z = np.asarray(direction, float).T
    pitch = np.arctan2(z, np.hypot(x, y))
    # Adding zero turns -0.0, which arctan2 takes for backward, into 0.0.
    heading = np.arctan2(-x, y + 0.0)
    return from_euler(np.degrees(np.array([pitch, np.zeros_like(pitch), heading]).T))


def from_quaternion(quaternion: ArrayLike) -> Array:
    unit = normalized(quaternion)
    cross = _cross_matrix(unit[..., 1:])
    return np.asarray(_EYE + 2 * (unit[..., 0, None, None] * cross + cross @ cross))


def to_quaternion(rotation: ArrayLike) -> Array:
    m = np.asarray(rotation, float)
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(m, (-2, -1), (0, 1))
    # Row k is the quaternion times its own component k; the largest row is the most exact.
    rows = np.array(
        [
            [1 + a + e + i, h - f, c - g, d - b],
            [h - f, 1 + a - e - i, b + d, c + g],
            [c - g, b + d, 1 - a + e - i, f + h],
            [d - b, c + g, f + h, 1 - a - e + i],
        ]
    )
    rows = np.moveaxis(rows, (0, 1), (-2, -1))
    best = np.diagonal(rows, axis1=-2, axis2=-1).argmax(-1)
    quaternion = normalized(np.take_along_axis(rows, best[..., None, None], -2)[..., 0, :])
    return np.where(quaternion[..., :1] < 0, -quaternion, quaternion)


def slerp(start: ArrayLike, end: ArrayLike, fraction: ArrayLike) -> Array:
    """The quaternion that lies `fraction` of the shorter way from `start` to `end`."""
    a, b, t = normalized(start), normalized(end), np.asarray(fraction, float)[..., None]
    cosine = (a * b).sum(-1, keepdims=True)
    b = np.where(cosine < 0, -b, b)
    # sinc stays exact as the angle goes to nothing.
    turn = np.arccos(np.minimum(abs(cosine), 1)) / np.pi
    return normalized((1 - t) * np.sinc((1 - t) * turn) * a + t * np.sinc(t * turn) * b)


def normalized(vectors: ArrayLike) -> Array:
    """Unit vectors along the last axis; a vector of no length stays so."""
    values = np.asarray(vectors, float)
    length = np.sqrt((values * values).sum(-1, keepdims=True))
    return np.asarray(values / np.maximum(length, 1e-300))


def _cross_matrix(vectors: Array) -> Array:
    return np.asarray((vectors @ _CROSS).reshape(*vectors.shape[:-1], 3, 3))
