"""Convex polygons: runs of points, with the plane that they lie on."""

from xpy.bsp.kernels.records import Pool, Record, append, helper, need, take
from xpy.bsp.kernels.vectors import (
    HUGE,
    NOWHERE,
    ZERO,
    Box,
    Plane,
    apart,
    between,
    extent,
    height,
    holding,
    least,
    length,
    meeting,
    most,
    normal,
    turn,
)

BACK, FRONT, ON, ACROSS = range(4)


@helper
def span(points: Pool, start: int, count: int, plane: Plane) -> tuple[float, float]:
    low, high = HUGE, -HUGE
    for i in range(start, start + count):
        above = height(plane, points[i])
        low, high = least(low, above), most(high, above)
    return low, high


@helper
def box_of(points: Pool, start: int, count: int) -> Box:
    box = NOWHERE
    for i in range(start, start + count):
        box = holding(box, points[i])
    return box


@helper
def width(points: Pool, piece: Record, plane: Plane) -> float:
    """Roughly, across its narrowest."""
    area = 0.0
    for i in range(piece.start + 2, piece.start + piece.count):
        area += turn(points[piece.start], points[i - 1], points[i], plane)
    return area / length(extent(box_of(points, piece.start, piece.count)))


@helper
def copied(source: Pool, start: int, count: int, target: Pool) -> int:
    first = take(target, count)
    for i in range(count):
        target[first + i] = source[start + i]
    return first  # type: ignore[no-any-return]


@helper
def reverse(points: Pool, face: Record) -> None:
    for i in range(face.count >> 1):
        one, other = face.start + i, face.start + face.count - 1 - i
        points[one], points[other] = points[other], points[one]


@helper
def divide(
    w: Record, start: int, count: int, support: Plane, plane: Plane
) -> tuple[int, int, int, int]:
    """The side that a polygon is on. If ACROSS, also its parts, added to `w.points`.

    They are given as where they start, and the counts of the back one and then the front one.
    Rounding is allowed for within the polygon's own plane, so a wrong choice only misplaces a
    strip that narrow, and never a whole face.
    """
    points, slack, line = w.points, w.rounding, meeting(support, plane)
    slope = apart(normal(line), ZERO)
    low, high = span(points, start, count, line)
    if slope <= w.tilt:
        # Cells cannot tell planes this close apart, so faces must not.
        if abs(low + high) <= 4 * slack:
            return ON, 0, 0, 0
    elif low < -slack * slope and high > slack * slope:
        first = need(points, 4 * count)
        back = _keep(points, start, count, line, -1.0, slack * slope)
        return ACROSS, first, back, _keep(points, start, count, line, 1.0, slack * slope)
    return (FRONT if low + high > 0 else BACK), 0, 0, 0


@helper
def _keep(points: Pool, start: int, count: int, line: Plane, sign: float, slack: float) -> int:
    first = points.used
    last = points[start + count - 1]
    before = height(line, last) * sign
    for i in range(start, start + count):
        point = points[i]
        now = height(line, point) * sign
        if least(before, now) < -slack and most(before, now) > slack:
            # Always from the front end, so that faces which share an edge get the same point.
            if now * sign > 0:
                append(points, between(point, last, now / (now - before)))
            else:
                append(points, between(last, point, before / (before - now)))
        if now >= -slack:
            append(points, point)
        last, before = point, now
    return points.used - first  # type: ignore[no-any-return]
