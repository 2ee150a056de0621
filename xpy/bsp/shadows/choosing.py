"""Weighs the planes that could divide a cell, on a sample of the pieces that lie in it."""

from math import inf, sqrt

from xpy.bsp.shadows.patches import is_border
from xpy.bsp.shadows.polygons import SPENT, middle, span
from xpy.bsp.shadows.vectors import (
    Four,
    along,
    cross,
    dot,
    height,
    inner,
    minus,
    plane_through,
    point_at,
    put,
    toward,
)
from xpy.geometry.arrays import Array, Vector

SAMPLES = 12


@inner
def shades(corners: Array, pieces: Array, piece: int, point: Vector, way: Vector) -> float:
    """How far along `way` from a point of the cell the piece is met; -inf if it is missed."""
    start, count, face = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
    last = start + count - 1
    a = minus(point_at(corners, last), point)
    for corner in range(start, start + count):
        b = minus(point_at(corners, corner), point)
        if corners[last, 3] != SPENT and dot(cross(a, b), way) < 0:
            return -inf
        a, last = b, corner
    a = point_at(corners, 3 * face)
    b, c = point_at(corners, 3 * face + 1), point_at(corners, 3 * face + 2)
    normal = cross(minus(b, a), minus(c, a))
    slope = dot(normal, way)
    return dot(normal, minus(a, point)) / slope if slope > 0 else -inf


@inner
def foremost(corners: Array, pieces: Array, low: int, high: int, piece: int, light: Four) -> int:
    """The piece that the light meets first on its way to the middle of this one."""
    point = middle(corners, pieces[piece, 0], pieces[piece, 1])
    way, farthest = toward(light, point), 0.0
    for other in range(low, high):
        far = shades(corners, pieces, other, point, way)
        if far > farthest:
            piece, farthest = other, far
    return piece


@inner
def take_samples(corners: Array, pieces: Array, low: int, high: int, samples: Array) -> int:
    """Notes the middles of a few pieces, with their numbers, and says how many."""
    count = min(high - low, SAMPLES)
    stride = (high - low) / count
    for sample in range(count):
        # Even strides would fall in step with the rows of a grid.
        piece = low + int((sample + sample * 0.618 % 1) * stride) if stride > 1 else low + sample
        put(samples, sample, middle(corners, pieces[piece, 0], pieces[piece, 1]), float(piece))
    return count


@inner
def count_hidden(
    corners: Array, pieces: Array, piece: int, samples: Array, count: int, light: Four
) -> int:
    hidden = 0
    for sample in range(count):
        point = point_at(samples, sample)
        hidden += shades(corners, pieces, piece, point, toward(light, point)) > 1e-9
    return hidden


@inner
def best_border(
    corners: Array, pieces: Array, patch: Array, members: int, samples: Array, count: int,
    light: Four,
) -> int:  # fmt: skip
    """The corner that begins the patch's border that parts the samples best; -1 if it has none."""
    best, most = -1, -1
    for member in range(members):
        start = pieces[patch[member], 0]
        end = start + pieces[patch[member], 1]
        for corner in range(start, end):
            if is_border(corners, pieces, patch, members, corner):
                a = point_at(corners, corner)
                b = point_at(corners, corner + 1 if corner + 1 < end else start)
                normal, outside = cross(toward(light, a), minus(b, a)), 0
                for sample in range(count):
                    outside += dot(normal, minus(point_at(samples, sample), a)) < 0
                if outside > most:
                    best, most = corner, outside
    return best


@inner
def free_plane(
    corners: Array, pieces: Array, samples: Array, count: int, light: Four
) -> tuple[Four, float]:
    """A plane through the light and amid the samples, and how many pieces deep they lie from it.

    It runs along an axis of the world, as the edges of buildings do.
    """
    total, weight = (0.0, 0.0, 0.0), 0.0
    for sample in range(count):
        point = point_at(samples, sample)
        way = toward(light, point)
        nearness = 1 / sqrt(dot(way, way))
        total, weight = along(total, point, nearness), weight + nearness
    pivot = total[0] / weight, total[1] / weight, total[2] / weight
    way = toward(light, pivot)
    best, deepest = (0.0, 0.0, 0.0, 0.0), 0.0
    for axis in range(3):
        normal = cross(way, (1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2)))
        if dot(normal, normal) <= 0.01 * dot(way, way):
            continue
        plane = plane_through(pivot, normal)
        apart, wide = 0.0, 0.0
        for sample in range(count):
            piece = int(samples[sample, 3])
            least, most = span(corners, pieces[piece, 0], pieces[piece, 1], plane)
            off = abs(height(plane, point_at(samples, sample)))
            # As shares, so that one vast floor does not outvote all that stands on it.
            apart += off / (off + most - least)
            wide += (most - least) / (off + most - least)
        if apart > deepest * wide:
            best, deepest = plane, apart / wide
    return best, deepest
