"""Makes the pieces of a face few again, so that repeated cuts do not grind it to slivers."""

from xpy.bsp.kernels.layout import ASKEW, MOST_CORNERS
from xpy.bsp.kernels.polygons import box_of
from xpy.bsp.kernels.records import Pool, Record, append, helper
from xpy.bsp.kernels.sorting import alike
from xpy.bsp.kernels.vectors import (
    HUGE,
    Plane,
    Vector,
    apart,
    cross,
    dot,
    length,
    minus,
    normal,
    padded,
    same,
    touch,
    turn,
)

# Pieces come in spatial order, so a neighbour is seldom further back than this.
_WINDOW = 48
_CONCAVE, _STRAIGHT, _CONVEX = -1, 0, 1


@helper
def _corner(points: Pool, face: Record, place: int) -> Vector:
    """`place` may go once around."""
    point: Vector = points[face.start + (place if place < face.count else place - face.count)]
    return point


@helper
def _bend(before: Vector, at: Vector, after: Vector, plane: Plane, slack: float) -> int:
    area, limit = turn(before, at, after, plane), slack * length(minus(after, before))
    if area > limit:
        return _CONVEX
    return (
        _STRAIGHT if area >= -limit and dot(minus(at, before), minus(after, at)) > 0 else _CONCAVE
    )


@helper
def _absorb(points: Pool, one: Record, other: Record, slack: float) -> bool:
    """If two pieces share an edge and make a convex whole, the first becomes that."""
    for i in range(one.count):
        start = points[one.start + i]
        for k in range(other.count):
            if apart(start, points[other.start + k]) > 2 * slack:
                continue
            end, last = _corner(points, one, i + 1), k + other.count - 1
            if apart(end, _corner(points, other, last)) > 2 * slack:
                continue
            before, after = _corner(points, one, i + one.count - 1), _corner(points, one, i + 2)
            first = _bend(before, start, _corner(points, other, k + 1), one.plane, slack)
            second = _bend(_corner(points, other, last - 1), end, after, one.plane, slack)
            count = one.count + other.count - 4 + first + second
            if first == _CONCAVE or second == _CONCAVE or not 3 <= count <= MOST_CORNERS:
                return False
            begin = points.used
            for place in range(i + 2 - second, i + one.count + first):
                append(points, _corner(points, one, place))
            for place in range(k + 1, last):
                append(points, _corner(points, other, place))
            one.start, one.count, one.box = begin, count, box_of(points, begin, count)
            return True
    return False


@helper
def _signature(points: Pool, piece: Record, scale: float) -> int:
    """A bit for each corner. Pieces that share an edge have two bits in common."""
    bits = 0
    for i in range(piece.start, piece.start + piece.count):
        bit = 1 << (int(dot(points[i], ASKEW) * scale) & 0xFFFFFFF) % 31
        if bits & bit:
            return 0x7FFFFFFF
        bits |= bit
    return bits


@helper
def join(w: Record, first: int, kinds: int) -> None:
    """Joins neighbours among the pieces from `first` on, if their kind's bit is set in `kinds`."""
    pieces, kept, scale = w.pieces, first, 1e-4 / w.rounding
    for i in range(first, pieces.used):
        piece = pieces[i]
        if not piece.count:
            continue
        k = kept - 1 if kinds >> piece.kind & 1 else -1
        piece.next = _signature(w.points, piece, scale)
        while k >= first and k >= kept - _WINDOW:
            other = pieces[k]
            shared = piece.next & other.next
            if (
                shared & shared - 1
                and same(piece.plane, other.plane)
                and touch(padded(piece.box, w.rounding), other.box)
                and alike(piece, other)
                and piece.look == other.look
                and piece.flags == other.flags
                and _absorb(w.points, piece, other, w.rounding)
            ):
                kept -= 1
                pieces[k] = pieces[kept]
                k, piece.next = kept, _signature(w.points, piece, scale)
            k -= 1
        pieces[kept] = piece
        kept += 1
    pieces.used = kept


@helper
def surround(w: Record, outer: Record, hole: Record, like: Record) -> bool:
    """Adds triangles like `like` that fill a polygon around a convex hole, with no new points.

    It walks both outlines, always taking the edge that has turned less. If rounding misleads it,
    a triangle comes out backward; then it adds nothing and says so.
    """
    points, plane, base = w.points, like.plane, w.pieces.used
    edge, longest, first = (0.0, 0.0, 0.0), 0.0, 0
    for i in range(outer.count):
        way = minus(_corner(points, outer, i + 1), _corner(points, outer, i))
        if dot(way, way) > longest:
            edge, longest, first = way, dot(way, way), i
    inward, lowest, nearest = cross(normal(plane), edge), HUGE, 0
    for k in range(hole.count):
        depth = dot(inward, minus(points[hole.start + k], points[outer.start + first]))
        if depth < lowest:
            lowest, nearest = depth, k
    i, k = first, nearest
    while i < first + outer.count or k < nearest + hole.count:
        a, c = _corner(points, outer, i), _corner(points, hole, k)
        if i == first or k == nearest + hole.count:
            is_outer = True
        elif i == first + outer.count:
            is_outer = False
        else:
            way = minus(_corner(points, hole, k + 1), c)
            edge = minus(_corner(points, outer, i + 1), a)
            is_outer = dot(cross(edge, way), normal(plane)) >= 0
        i, k = i + is_outer, k + 1 - is_outer
        b = _corner(points, outer, i) if is_outer else _corner(points, hole, k)
        area, limit = turn(a, b, c, plane), w.rounding * (apart(a, b) + apart(a, c))
        if area < -limit:
            w.pieces.used = base
            return False
        if area > limit:
            append(w.pieces, like)
            piece = w.pieces[w.pieces.used - 1]
            piece.start, piece.count = points.used, 3
            append(points, a)
            append(points, b)
            append(points, c)
            piece.box = box_of(points, piece.start, 3)
    return True
