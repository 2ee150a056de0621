"""Convex polygons, as runs of rows in a table of corners.

A corner is x, y, z and a label for the edge that leaves it. Cutting keeps the labels, and gives
SPENT to an edge that lies in the plane.
"""

from math import inf

from xpy.bsp.shadows.vectors import Four, along, height, inner, minus, point_at, put
from xpy.geometry.arrays import Array, Vector

SPENT = -1.0


@inner
def span(corners: Array, start: int, count: int, plane: Four) -> tuple[float, float]:
    """The least and the greatest height of a polygon over a plane."""
    least, most = inf, -inf
    for corner in range(start, start + count):
        here = height(plane, point_at(corners, corner))
        least = here if here < least else least
        most = here if here > most else most
    return least, most


@inner
def middle(corners: Array, start: int, count: int) -> Vector:
    total = 0.0, 0.0, 0.0
    share = 1 / count
    for corner in range(start, start + count):
        total = along(total, point_at(corners, corner), share)
    return total


@inner
def clip(corners: Array, start: int, count: int, plane: Four, slack: float, to: int) -> int:
    """Writes the part in front at row `to`, and counts its corners: at most 2 * `count`."""
    end = to
    last = start + count - 1
    a, label = point_at(corners, last), corners[last, 3]
    over_a = height(plane, a)
    for corner in range(start, start + count):
        b = point_at(corners, corner)
        over_b = height(plane, b)
        if over_a >= -slack:
            put(corners, end, a, SPENT if over_a <= slack and over_b <= slack else label)
            end += 1
        if (over_a > slack and over_b < -slack) or (over_a < -slack and over_b > slack):
            crossing = along(a, minus(b, a), over_a / (over_a - over_b))
            put(corners, end, crossing, SPENT if over_a > 0 else label)
            end += 1
        a, over_a, label = b, over_b, corners[corner, 3]
    return end - to


@inner
def spend_edges(corners: Array, start: int, count: int, plane: Four, slack: float) -> None:
    last = start + count - 1
    was_on = abs(height(plane, point_at(corners, last))) <= slack
    for corner in range(start, start + count):
        is_on = abs(height(plane, point_at(corners, corner))) <= slack
        if was_on and is_on:
            corners[last, 3] = SPENT
        last, was_on = corner, is_on
