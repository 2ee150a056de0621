"""Vectors, planes, boxes and affine maps, as tuples."""

from functools import reduce
from typing import Any, TypeAlias

from xpy.bsp.kernels.formulas import either, formula, root

Vector: TypeAlias = tuple[float, float, float]
Plane: TypeAlias = tuple[float, float, float, float]
Box: TypeAlias = tuple[float, float, float, float, float, float]
Affine: TypeAlias = tuple[Plane, Plane, Plane]
"""Each new coordinate is the height above one of these."""

HUGE = 1e100
ZERO = (0.0, 0.0, 0.0)
NOWHERE = (HUGE, HUGE, HUGE, -HUGE, -HUGE, -HUGE)
SAME = ((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0))


def _each(function: Any, *tuples: Any) -> Any:
    return tuple(map(function, *tuples))


@formula
def picked(test: bool, yes: float, no: float) -> float:
    chosen: float = either(test, yes, no)
    return chosen


@formula
def least(a: float, b: float) -> float:
    smaller: float = either(a < b, a, b)
    return smaller


@formula
def most(a: float, b: float) -> float:
    larger: float = either(b < a, a, b)
    return larger


@formula
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@formula
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@formula
def times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@formula
def between(a: Vector, b: Vector, fraction: float) -> Vector:
    return plus(a, times(minus(b, a), fraction))


@formula
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@formula
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@formula
def length(a: Vector) -> float:
    size: float = root(dot(a, a))
    return size


@formula
def apart(a: Vector, b: Vector) -> float:
    """The distance, along the axes."""
    return abs(a[0] - b[0]) + abs(a[1] - b[1]) + abs(a[2] - b[2])


@formula
def normal(plane: Plane) -> Vector:
    return plane[:3]


@formula
def turn(a: Vector, b: Vector, c: Vector, plane: Plane) -> float:
    """Twice the triangle's area, which is negative if it runs clockwise on that plane."""
    return dot(cross(minus(b, a), minus(c, a)), normal(plane))


@formula
def height(plane: Plane, point: Vector) -> float:
    return dot(normal(plane), point) - plane[3]


@formula
def through(point: Vector, direction: Vector) -> Plane:
    return (*direction, dot(direction, point))


@formula
def signed(plane: Plane, sign: float) -> Plane:
    return (*times(normal(plane), sign), plane[3] * sign)


@formula
def raised(plane: Plane, distance: float) -> Plane:
    return (*normal(plane), plane[3] + distance)


@formula
def facing(a: Plane, b: Plane) -> float:
    return dot(normal(a), normal(b))


@formula
def same(a: Plane, b: Plane) -> bool:
    return apart(normal(a), normal(b)) + abs(a[3] - b[3]) <= 0


@formula
def meeting(support: Plane, plane: Plane) -> Plane:
    """A plane that gives points of `support` the same heights as `plane` does.

    Where the two are nearly parallel, it is their difference, which floats hold exactly and which
    stands across both. So each divides the other along the same line, however slight the angle.
    """
    cosine = facing(support, plane)
    share = signed(support, either(cosine > 0.9, 1, either(cosine < -0.9, -1, 0)))
    return (*minus(normal(plane), normal(share)), plane[3] - share[3])


@formula
def centre(box: Box) -> Vector:
    return times(plus(box[:3], box[3:]), 0.5)


@formula
def extent(box: Box) -> Vector:
    return minus(box[3:], box[:3])


@formula
def farthest(box: Box) -> float:
    """The largest coordinate."""
    return reduce(most, map(abs, box))


@formula
def box_area(box: Box) -> float:
    x, y, z = (most(side, 0) for side in extent(box))
    return x * y + y * z + z * x


@formula
def both(a: Box, b: Box) -> Box:
    box: Box = _each(least, a[:3], b[:3]) + _each(most, a[3:], b[3:])
    return box


@formula
def common(a: Box, b: Box) -> Box:
    box: Box = _each(most, a[:3], b[:3]) + _each(least, a[3:], b[3:])
    return box


@formula
def holding(box: Box, point: Vector) -> Box:
    return both(box, point + point)


@formula
def padded(box: Box, margin: float) -> Box:
    return minus(box[:3], (margin,) * 3) + plus(box[3:], (margin,) * 3)


@formula
def touch(a: Box, b: Box) -> bool:
    return reduce(lambda x, y: x & y, ((a[i] <= b[i + 3]) & (b[i] <= a[i + 3]) for i in range(3)))


@formula
def radius(box: Box, plane: Plane) -> float:
    """How far the box reaches from its centre, along the plane's normal."""
    return dot(_each(abs, normal(plane)), extent(box)) * 0.5


@formula
def narrowed(box: Box, plane: Plane) -> Box:
    """The box of the part that is in front of the plane."""
    room = height(plane, centre(box)) + radius(box, plane)
    low = tuple(box[i + 3] - room / most(plane[i], 1e-100) for i in range(3))
    high = tuple(box[i] + room / most(-plane[i], 1e-100) for i in range(3))
    limit: Any = low + high
    return common(box, limit)


@formula
def inverted(way: Vector) -> Vector:
    rates: Vector = _each(lambda x: 1 / either(abs(x) < 1e-100, 1e-100, x), way)
    return rates


@formula
def passage(box: Box, start: Vector, rates: Vector) -> tuple[float, float]:
    """The fractions of a way at which it enters and leaves a box; `rates` is the way, inverted."""
    low = [(box[i] - start[i]) * rates[i] for i in range(3)]
    high = [(box[i + 3] - start[i]) * rates[i] for i in range(3)]
    return reduce(most, map(least, low, high)), reduce(least, map(most, low, high))


@formula
def grown(box: Box, by: Box) -> Box:
    """Everywhere that `by` can be moved to and touch the box."""
    return minus(box[:3], by[3:]) + minus(box[3:], by[:3])


@formula
def moved(affine: Affine, point: Vector) -> Vector:
    return height(affine[0], point), height(affine[1], point), height(affine[2], point)


@formula
def moved_box(affine: Affine, box: Box) -> Box:
    middle, half = moved(affine, centre(box)), _each(lambda row: radius(box, row), affine)
    return minus(middle, half) + plus(middle, half)


@formula
def moved_plane(inverse: Affine, plane: Plane) -> Plane:
    x, y, z, d = (dot(normal(plane), _each(lambda row, i=i: row[i], inverse)) for i in range(4))
    size = length((x, y, z))
    return x / size, y / size, z / size, (d + plane[3]) / size


@formula
def is_identity(affine: Affine) -> bool:
    return same(affine[0], SAME[0]) & same(affine[1], SAME[1]) & same(affine[2], SAME[2])


@formula
def determinant(affine: Affine) -> float:
    return dot(normal(affine[0]), cross(normal(affine[1]), normal(affine[2])))


@formula
def stretch(affine: Affine) -> float:
    """About the most that it lengthens anything by."""
    return reduce(most, (length(normal(row)) for row in affine))


@formula
def inverse_of(affine: Affine) -> Affine:
    a, b, c = _each(normal, affine)
    factor, origin = 1 / determinant(affine), _each(lambda row: -row[3], affine)
    rows = zip(cross(b, c), cross(c, a), cross(a, b), strict=True)
    inverse: Affine = _each(lambda row: through(origin, times(row, factor)), rows)
    return inverse
