"""Lines through faces."""

from xpy.bsp.kernels.records import Pool, Record, append, helper, pop, push
from xpy.bsp.kernels.vectors import (
    HUGE,
    Vector,
    dot,
    extent,
    height,
    holding,
    inverted,
    least,
    length,
    minus,
    most,
    normal,
    padded,
    passage,
    plus,
    times,
    touch,
    turn,
)

# No model has edges along these.
_SKEWS = ((0.0131, 0.0277, 0.0193), (-0.1709, 0.0863, -0.1237), (0.2287, -0.3571, 0.1481))


@helper
def pierce(
    points: Pool, face: Record, start: Vector, way: Vector, slack: float
) -> tuple[float, float]:
    """The fraction at which a line meets a face's plane, and how far inside the face that is."""
    fraction = -height(face.plane, start) / dot(normal(face.plane), way)
    point = plus(start, times(way, fraction))
    if not touch(padded(face.box, slack), point + point):
        return fraction, -HUGE
    margin, last = HUGE, points[face.start + face.count - 1]
    for i in range(face.start, face.start + face.count):
        margin = least(
            turn(last, points[i], point, face.plane) / length(minus(points[i], last)), margin
        )
        last = points[i]
    return fraction, margin


@helper
def pierce_all(
    s: Record, w: Record, start: Vector, way: Vector, slack: float, nearest: int
) -> None:
    """Lists in `w.hits` the faces that a segment meets, or passes within `slack` of.

    With `nearest`, it may leave out any that are well beyond the first.
    """
    stack, rates = w.numbers, inverted(way)
    base, w.hits.used = stack.used, 0
    spare = slack / length(way)
    limit = 1 + spare
    append(stack, 0)
    while stack.used > base:
        bucket = s.buckets[pop(stack)]
        enters, leaves = passage(padded(bucket.box, slack), start, rates)
        if not bucket.count or most(enters, -spare) > least(leaves, limit):
            continue
        if bucket.child:
            # The second child is the higher one along some axis; this guess is enough.
            one, other = s.buckets[bucket.child].box, s.buckets[bucket.child + 1].box
            far = dot(minus((other[0], other[1], other[2]), (one[0], one[1], one[2])), way) > 0
            append(stack, bucket.child + far)
            append(stack, bucket.child + 1 - far)
        index = bucket.first
        while index >= 0:
            fraction, margin = pierce(s.points, s.faces[index], start, way, slack)
            if margin >= -slack and -spare <= fraction <= limit:
                hit = push(w.hits)
                hit.face, hit.fraction, hit.margin = index, fraction, margin
                if nearest and fraction > spare:
                    limit = least(limit, fraction + spare)
            index = s.faces[index].next


@helper
def sound(s: Record, w: Record, point: Vector, slack: float) -> None:
    """Lists the faces between a point and the outside, along a line that is clear of edges.

    Each hit's margin becomes 1 where the line leaves a solid, -1 where it enters, or else 0.
    """
    box = holding(s.buckets[0].box, point)
    gap, out = HUGE, (0.0, 0.0, 1.0)
    for side in range(6):
        distance = abs(box[side] - point[side % 3])
        if distance < gap:
            gap, sign, axis = distance, 1.0 if side > 2 else -1.0, side % 3
            out = sign * (axis == 0), sign * (axis == 1), sign * (axis == 2)
    way = out
    for attempt in range(3):
        way = times(plus(out, _SKEWS[attempt]), 2 * length(extent(box)))
        pierce_all(s, w, point, way, slack, 0)
        narrowest = HUGE
        for i in range(w.hits.used):
            narrowest = least(narrowest, w.hits[i].margin)
        if narrowest > slack:
            break
    for i in range(w.hits.used):
        hit = w.hits[i]
        face = s.faces[hit.face]
        if hit.margin < 0 or hit.fraction <= 0 or face.kind < 0:
            hit.margin = 0.0
        else:
            hit.margin = 1.0 if dot(normal(face.plane), way) > 0 else -1.0
