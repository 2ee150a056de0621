"""Grows a good tree over shards of faces, by Naylor's measure of expected cost.

Faces only choose the planes. Each leaf is left with a point of its cell, by which it is labelled
afterward, so that no sliver of a face can mislabel a whole cell.
"""

from xpy.bsp.kernels.cells import cell_box, clip, reach, visit, wall_of
from xpy.bsp.kernels.polygons import ACROSS, BACK, FRONT, ON, box_of, divide, span
from xpy.bsp.kernels.records import (
    Record,
    append,
    entry,
    helper,
    pop,
    push,
    solid_at,
    take,
    work_at,
)
from xpy.bsp.kernels.vectors import (
    HUGE,
    NOWHERE,
    SAME,
    ZERO,
    Plane,
    both,
    box_area,
    centre,
    facing,
    narrowed,
    plus,
    raised,
    same,
    signed,
    times,
)

_SAMPLE, _CANDIDATES = 32, 5
# A convex body's own planes make a chain as long as it has faces. Free planes break that up.
_FREE_ABOVE, _FREE_DEPTH = 40, 80


@helper
def _cost(w: Record, first: int, number: int, plane: Plane, slack: float) -> float:
    """The chance of visiting each side, which goes as its area, times the faces there."""
    back, front, behind, ahead = NOWHERE, NOWHERE, 0, 0
    for i in range(first, first + number, 1 + number // _SAMPLE):
        shard = w.shards[i]
        low, high = span(w.points, shard.start, shard.count, plane)
        if low < -slack:
            back, behind = both(back, shard.box), behind + 1
        if high > slack:
            front, ahead = both(front, shard.box), ahead + 1
    back, front = narrowed(back, signed(plane, -1.0)), narrowed(front, plane)
    return behind * box_area(back) + ahead * box_area(front)


@helper
def _free_plane(w: Record, first: int, number: int, axis: int) -> Plane:
    """Across an axis, at the edge of a face near the middle."""
    stride = 1 + number // _SAMPLE
    total, count = 0.0, 0
    for i in range(first, first + number, stride):
        total, count = total + centre(w.shards[i].box)[axis], count + 1
    middle, best = total / count, HUGE
    for i in range(first, first + number, stride):
        edge = w.shards[i].box[axis]
        if abs(edge - middle) < abs(best - middle):
            best = edge
    return raised(SAME[axis], best)


@helper
def _choose(s: Record, w: Record, first: int, number: int, slack: float, free: int) -> Plane:
    best: Plane = s.faces[w.shards[first].face].plane
    if number == 1:
        return best
    lowest = HUGE
    faces = number if number < _CANDIDATES else _CANDIDATES + 16 * (number > 256)
    for i in range(faces + 3 * free):
        if i < faces:
            plane = s.faces[w.shards[first + (2 * i + 1) * number // (2 * faces)].face].plane
        else:
            plane = _free_plane(w, first, number, i - faces)
        # A free plane must earn its node, since it uses up no face.
        cost = _cost(w, first, number, plane, slack) * (1.0 if i < faces else 1.15)
        if cost < lowest:
            best, lowest = plane, cost
    return best


@helper
def _partition(
    s: Record, w: Record, first: int, number: int, plane: Plane, slack: float
) -> tuple[int, int]:
    """Leaves the back shards at `first`, and adds the front ones at the end.

    Gives the number of the back ones, and a face on the plane or -1.
    """
    shards, points = w.shards, w.points
    shards.used = first + number
    kept, lying = first, -1
    for i in range(first, first + number):
        shard = shards[i]
        low, high = span(points, shard.start, shard.count, plane)
        own = s.faces[shard.face].plane
        if same(own, plane) or same(own, signed(plane, -1.0)):
            side, start, back, front = ON, 0, 0, 0
        elif (low < -slack) != (high > slack):
            side, start, back, front = (FRONT if high > slack else BACK), 0, 0, 0
        else:
            side, start, back, front = divide(w, shard.start, shard.count, own, plane)
        if side == FRONT:
            append(shards, shard)
            continue
        if side == ACROSS:
            part = push(shards)
            part.face, part.start, part.count = shard.face, start + back, front
            part.box = box_of(points, start + back, front)
            shard.start, shard.count, shard.box = start, back, box_of(points, start, back)
        if side in (BACK, ACROSS):
            shards[kept] = shard
            kept += 1
        else:
            lying = shard.face
    return kept - first, lying


@entry
def grow(solid: int, work: int, start: int, count: int) -> None:
    """Divides a cell among the sprouts until none of `w.shards` is left.

    A leaf's plane begins with its point, and its fill is a face that it is behind, or -1.
    """
    s, w = solid_at(solid), work_at(work)
    sprouts, slack = w.sprouts, 8 * w.rounding
    sprouts.used = w.steps.used = 0
    push(sprouts).parent = -1
    step = visit(w, 0, start, count, 1)
    step.first, step.number, step.top = 0, w.shards.used, w.points.used
    step.other, step.depth = -1, 0
    while w.steps.used:
        step = pop(w.steps)
        index, start, count = step.node, step.start, step.count
        first, number, face, depth = step.first, step.number, step.other, step.depth
        w.points.used = step.top
        if not step.mark:
            start, count = clip(w, start, count, wall_of(sprouts, index))
        node = sprouts[index]
        node.child = 0
        while number:
            depth += 1
            plane = _choose(
                s, w, first, number, slack, number > _FREE_ABOVE and depth < _FREE_DEPTH
            )
            behind, lying = _partition(s, w, first, number, plane, slack)
            sides = (first, behind), (first + number, w.shards.used - first - number)
            low, high = reach(w, start, count, plane)
            if low >= -w.rounding or high <= w.rounding:
                first, number = sides[int(low + high > 0)]
                continue
            node.plane, node.child = plane, take(sprouts, 2)
            for side in range(2):
                sprouts[node.child + side].parent = index
                step = visit(w, node.child + side, start, count, 0)
                step.first, step.number = sides[side]
                step.top, step.depth, step.other = w.points.used, depth, face
                if lying >= 0 and (facing(s.faces[lying].plane, plane) < 0) == side:
                    step.other = lying
            break
        if not node.child:
            total = ZERO
            for i in range(start, start + count):
                total = plus(total, w.vertices[i].at)
            x, y, z = times(total, 1 / count)
            node.plane, node.fill, node.box = (x, y, z, 0.0), face, cell_box(w, start, count)
