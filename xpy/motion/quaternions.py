"""Unit quaternions (w, x, y, z). Each function takes one, or arrays of any leading shape."""

import numpy as np
from numpy.typing import ArrayLike

from xpy.geometry.arrays import Array

IDENTITY = np.array([1.0, 0, 0, 0])


def multiply(a: ArrayLike, b: ArrayLike) -> Array:
    """The turn `b` and then the turn `a`, as with matrices."""
    p, q = np.asarray(a, float), np.asarray(b, float)
    pw, px, py, pz = p[..., 0], p[..., 1], p[..., 2], p[..., 3]
    qw, qx, qy, qz = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    w = pw * qw - px * qx - py * qy - pz * qz
    product = np.empty((*w.shape, 4))
    product[..., 0] = w
    product[..., 1] = pw * qx + px * qw + py * qz - pz * qy
    product[..., 2] = pw * qy - px * qz + py * qw + pz * qx
    product[..., 3] = pw * qz + px * qy - py * qx + pz * qw
    return product


def inverse(quaternion: ArrayLike) -> Array:
    """The turn that undoes this one."""
    return np.asarray(np.asarray(quaternion, float) * (1, -1, -1, -1))


def rotate(quaternion: ArrayLike, vector: ArrayLike) -> Array:
    """The vector, turned."""
    q, v = np.asarray(quaternion, float), np.asarray(vector, float)
    twice = 2 * cross(q[..., 1:], v)
    return np.asarray(v + q[..., :1] * twice + cross(q[..., 1:], twice))


def exp(vector: ArrayLike) -> Array:
    """The quaternion of an exponential map: an axis times an angle in radians."""
    v = np.asarray(vector, float)
    half = np.sqrt((v * v).sum(-1, keepdims=True)) / 2
    return np.concatenate([np.cos(half), v * (np.sinc(half / np.pi) / 2)], -1)


def log(quaternion: ArrayLike) -> Array:
    """The exponential map of a quaternion, the shorter way round."""
    q = np.asarray(quaternion, float)
    w, v = q[..., :1], q[..., 1:]
    sine = np.sqrt((v * v).sum(-1, keepdims=True))
    angle = 2 * np.arctan2(sine, abs(w))
    return np.asarray(v * (np.where(w < 0, -angle, angle) / np.maximum(sine, 1e-300)))


def between(start: ArrayLike, end: ArrayLike) -> Array:
    """The exponential map that, applied in `start`'s own axes, gives `end`."""
    return log(multiply(inverse(start), end))


def aligned(quaternions: Array) -> Array:
    """The same turns, with signs chosen so that each along the first axis is near the last."""
    flips = (quaternions[1:] * quaternions[:-1]).sum(-1, keepdims=True) < 0
    signs = np.ones((*quaternions.shape[:-1], 1))
    signs[1:][np.logical_xor.accumulate(flips, 0)] = -1
    return np.asarray(quaternions * signs)


def cross(a: Array, b: Array) -> Array:
    """numpy.cross, several times sooner on small arrays."""
    x = a[..., 1] * b[..., 2] - a[..., 2] * b[..., 1]
    product = np.empty((*x.shape, 3))
    product[..., 0] = x
    product[..., 1] = a[..., 2] * b[..., 0] - a[..., 0] * b[..., 2]
    product[..., 2] = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    return product
