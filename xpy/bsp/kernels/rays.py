"""Points and rays against a solid."""

from xpy.bsp.kernels.layout import MIXED, NOBODY, ROUNDING, SHEET
from xpy.bsp.kernels.objects import vector_in
from xpy.bsp.kernels.piercing import pierce_all
from xpy.bsp.kernels.records import (
    Record,
    append,
    entry,
    fetch,
    helper,
    pop,
    push,
    solid_at,
    work_at,
)
from xpy.bsp.kernels.tree import leaf_at
from xpy.bsp.kernels.vectors import (
    HUGE,
    ZERO,
    Vector,
    dot,
    farthest,
    height,
    holding,
    length,
    minus,
    normal,
    picked,
    plus,
    times,
    touch,
)

_MISSED, _DOUBTFUL = -1, -2


@entry
def contain(solid: int, work: int) -> None:
    """For each of `w.points`, whether it is inside, in `w.found`."""
    s, w = solid_at(solid), work_at(work)
    w.found.used = 0
    for i in range(w.points.used):
        point = w.points[i]
        append(w.found, touch(leaf_at(s.nodes, 0, point).box, point + point))


@helper
def _walk(s: Record, w: Record, start: Vector, way: Vector, slack: float) -> tuple[int, float, int]:
    """The node at whose plane a ray first changes state; the fraction; and if it began inside."""
    nodes, steps = s.nodes, w.steps
    steps.used = 0
    index, near, far, crossed, began = 0, 0.0, 1.0, 0, -1
    while True:
        node = nodes[index]
        while node.child:
            fetch(nodes, node.child)
            fetch(nodes, node.child + 1)
            above, rate = height(node.plane, start), dot(normal(node.plane), way)
            first = above + rate * near
            if abs(first) <= slack:
                return _DOUBTFUL, 0.0, 0
            side = first > 0
            # The step is always written and only sometimes kept, as a branch would be a coin toss.
            crosses, step, middle = (above + rate * far) * first <= 0, push(steps), -above / rate
            step.node, step.other, step.near, step.far = node.child + 1 - side, index, middle, far
            steps.used -= not crosses
            far = picked(crosses, middle, far)
            index = node.child + side
            node = nodes[index]
        inside = int(node.entity != NOBODY)
        if began < 0:
            began = inside
        elif inside != began:
            return crossed, near, began
        if not steps.used:
            return _MISSED, 0.0, 0
        step = pop(steps)
        index, crossed, near, far = step.node, step.other, step.near, step.far


@entry
def cast(solid: int, work: int, one: object, other: object) -> bool:
    """Whether a segment hits. If so, `w.struck` has the fraction, entity, point and normal."""
    s, w = solid_at(solid), work_at(work)
    start = vector_in(one, w.array_type, w.double_type)
    way = minus(vector_in(other, w.array_type, w.double_type), start)
    size = length(way)
    if not size < HUGE:
        raise ValueError("a ray's ends must each be three finite numbers")
    if size == 0 or not s.buckets[0].count:
        return False
    slack = 64 * ROUNDING * farthest(holding(s.buckets[0].box, start)) + 2 * s.grain
    crossed, fraction, is_leaving, entity = _DOUBTFUL, 0.0, 0, s.nodes[0].entity
    # The tree is the faster, but only the faces know of sheets, entities and the normal at an edge.
    if not (s.sheets or s.is_mixed or entity == MIXED):
        crossed, fraction, is_leaving = _walk(s, w, start, way, slack)
    if crossed == _MISSED:
        return False
    if crossed >= 0:
        outward = normal(s.nodes[crossed].plane)
    else:
        w.numbers.used = 0
        pierce_all(s, w, start, way, slack, 1)
        best, outward = HUGE, ZERO
        for i in range(w.hits.used):
            hit = w.hits[i]
            face = s.faces[hit.face]
            leaves = dot(normal(face.plane), way) > 0 and not face.flags & SHEET
            # At an edge, entering comes first; and leaving from the very surface is no hit.
            order = hit.fraction * size + slack * leaves
            if order < best and not (leaves and hit.fraction * size <= slack):
                best, fraction, is_leaving = order, hit.fraction, int(leaves)
                outward, entity = normal(face.plane), face.entity
        if best == HUGE:
            return False
        fraction = 0.0 if fraction < 0 else 1.0 if fraction > 1 else fraction
    if (dot(outward, way) > 0) != is_leaving:
        outward = minus(ZERO, outward)
    w.struck = (fraction, float(entity)) + plus(start, times(way, fraction)) + outward  # noqa: RUF005
    return True
