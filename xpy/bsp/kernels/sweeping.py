"""The first touch of a moving solid, by separating axes between pairs of faces."""

from xpy.bsp.kernels.layout import SHEET
from xpy.bsp.kernels.placing import place, read_matrix
from xpy.bsp.kernels.polygons import ACROSS, copied, divide, span
from xpy.bsp.kernels.records import Record, append, entry, helper, pop, solid_at, work_at
from xpy.bsp.kernels.vectors import (
    HUGE,
    ZERO,
    Box,
    Vector,
    between,
    cross,
    dot,
    grown,
    height,
    inverted,
    least,
    length,
    minus,
    most,
    normal,
    padded,
    passage,
    plus,
    raised,
    stretch,
    through,
    times,
)


@helper
def _edge(s: Record, face: Record, i: int) -> Vector:
    """The i-th edge, or after the last one the normal."""
    if i == face.count:
        return normal(face.plane)
    return minus(s.points[face.start + (i + 1) % face.count], s.points[face.start + i])


@helper
def _meet(
    a: Record, still: Record, b: Record, moving: Record, by: Vector, slack: float, limit: float
) -> tuple[float, Vector]:
    """When two faces first touch, if before `limit`, and the axis that parted them until then."""
    enters, leaves, parting = -HUGE, HUGE, ZERO
    spare, origin = slack / length(by), a.points[still.start]
    across = moving.count + 1
    for i in range(-2, (still.count + 1) * across + still.count + moving.count):
        k = i - (still.count + 1) * across
        if i < 0:
            one, other = normal(still.plane if i == -2 else moving.plane), ZERO
        elif k < 0:
            one, other = _edge(a, still, i // across), _edge(b, moving, i % across)
        elif k < still.count:
            one, other = _edge(a, still, k), normal(still.plane)
        else:
            one, other = _edge(b, moving, k - still.count), normal(moving.plane)
        axis = one if i < 0 else cross(one, other)
        size = length(axis)
        if size <= 1e-9 * length(one) * length(other):
            continue
        plane = through(origin, times(axis, 1 / size))
        low, high = span(a.points, still.start, still.count, plane)
        near, far = span(b.points, moving.start, moving.count, plane)
        speed = dot(normal(plane), by)
        if abs(speed) <= slack:
            # Sliding along a surface is no hit.
            if near >= high - slack or far <= low + slack:
                return HUGE, ZERO
            continue
        first, last = (low - far) / speed, (high - near) / speed
        # The faces' own normals come first, and keep a tie.
        if least(first, last) > enters + spare:
            enters, parting = least(first, last), times(normal(plane), -1.0 if speed > 0 else 1.0)
        leaves = least(leaves, most(first, last))
        if enters > leaves + spare or enters > limit or leaves < -spare:
            return HUGE, ZERO
    if enters == -HUGE or (enters < -spare and leaves <= spare):
        return HUGE, ZERO
    return most(enters, 0.0), parting


@helper
def _is_on_way(box: Box, moving: Box, rates: Vector, limit: float) -> bool:
    enters, leaves = passage(grown(box, moving), ZERO, rates)
    return most(enters, 0.0) <= least(leaves, limit)


@helper
def _contact(w: Record, a: Record, still: Record, b: Record, moving: Record, by: Vector) -> Vector:
    """A point of the still face that the other touches, once that has moved."""
    points = w.points
    start, count = copied(b.points, moving.start, moving.count, points), moving.count
    for i in range(start, start + count):
        points[i] = plus(points[i], by)
    support = raised(moving.plane, dot(normal(moving.plane), by))
    for i in range(still.count):
        outward = cross(_edge(a, still, i), normal(still.plane))
        wall = through(a.points[still.start + i], times(outward, 1 / length(outward)))
        side, first, back, _ = divide(w, start, count, support, raised(wall, 4 * w.snap))
        if side == ACROSS:
            start, count = first, back
    best: Vector = points[start]
    last = points[start + count - 1]
    for i in range(start, start + count):
        before, now = height(still.plane, last), height(still.plane, points[i])
        if before * now < 0:
            return between(last, points[i], before / (before - now))
        if abs(now) < abs(height(still.plane, best)):
            best = points[i]
        last = points[i]
    return best


@entry
def sweep(
    solid: int, other: int, spare: int, work: int, x: float, y: float, z: float
) -> tuple[float, int, Vector, Vector] | None:
    """The first hit's fraction, entity, point and normal, for solids that start apart."""
    a, b, placed, w = solid_at(solid), solid_at(other), solid_at(spare), work_at(work)
    w.numbers.used = w.points.used = 0
    by, affine = (x, y, z), read_matrix(a, b, w)
    slack = w.snap + most(a.grain, b.grain * stretch(affine))
    if length(by) <= slack:
        return None
    place(b, placed, affine, 0.0)
    rates, stack = inverted(by), w.numbers
    best, parting, struck, striking = 1.0, ZERO, -1, -1
    for i in range(placed.faces.used):
        moving = placed.faces[i]
        if moving.count and (moving.flags & SHEET or dot(normal(moving.plane), by) > 0):
            append(stack, 0)
        box = padded(moving.box, slack)
        while stack.used:
            bucket = a.buckets[pop(stack)]
            if not (bucket.count and _is_on_way(bucket.box, box, rates, best)):
                continue
            if bucket.child:
                append(stack, bucket.child)
                append(stack, bucket.child + 1)
            index = bucket.first
            while index >= 0:
                still = a.faces[index]
                is_facing = still.flags & SHEET or dot(normal(still.plane), by) < 0
                if is_facing and _is_on_way(still.box, box, rates, best):
                    fraction, axis = _meet(a, still, placed, moving, by, slack, best)
                    if fraction < best or (fraction == best and struck < 0):
                        best, parting, struck, striking = fraction, axis, index, i
                index = still.next
    if struck < 0:
        return None
    point = _contact(w, a, a.faces[struck], placed, placed.faces[striking], times(by, best))
    return best, a.faces[struck].entity, point, plus(parting, ZERO)
