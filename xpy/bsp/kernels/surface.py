"""A solid's faces, in a hierarchy of boxes whose subtrees of a few hundred triangles are tiles.

Faces are kept apart from the tree so that its planes never split them. Every bucket within a tile
holds the tile's id, and those above hold -1.
"""

from xpy.bsp.kernels.layout import CHANGED, UNSTITCHED
from xpy.bsp.kernels.records import (
    Record,
    append,
    entry,
    fetch,
    helper,
    need,
    pop,
    push,
    solid_at,
    take,
    work_at,
)
from xpy.bsp.kernels.vectors import (
    NOWHERE,
    Affine,
    Box,
    both,
    centre,
    dot,
    extent,
    holding,
    is_identity,
    moved_box,
    touch,
)

_BUCKET, _CROWDED = 5, 32
_TILE = 384


@helper
def gather(s: Record, w: Record, box: Box, inverse: Affine, inner: Box) -> None:
    """Adds to `w.found` the faces near a box, which once moved by `inverse` are near `inner`."""
    stack, is_turned = w.numbers, not is_identity(inverse)
    base = stack.used
    append(stack, 0)
    while stack.used > base:
        bucket = s.buckets[pop(stack)]
        if not touch(bucket.box, box):
            continue
        if is_turned and not touch(moved_box(inverse, bucket.box), inner):
            continue
        if bucket.child:
            fetch(s.buckets, bucket.child + 1)
            append(stack, bucket.child + 1)
            append(stack, bucket.child)
        index = bucket.first
        while index >= 0:
            face = s.faces[index]
            if touch(face.box, box) and (
                not is_turned or touch(moved_box(inverse, face.box), inner)
            ):
                append(w.found, index)
            index = face.next


@helper
def refit(s: Record, bucket: Record) -> None:
    box, count, index = NOWHERE, 0, bucket.first
    if bucket.child:
        one, other = s.buckets[bucket.child], s.buckets[bucket.child + 1]
        box, count = both(one.box, other.box), one.count + other.count
    while index >= 0:
        face = s.faces[index]
        box, count, index = both(box, face.box), count + face.count - 2, face.next
    bucket.box, bucket.count = box, count


@helper
def refit_above(s: Record, index: int) -> None:
    while index >= 0:
        refit(s, s.buckets[index])
        index = s.buckets[index].parent


@helper
def _empty(s: Record, w: Record, top: int) -> None:
    """Lists the faces below a bucket in `w.centres`, and frees the buckets between."""
    w.centres.used = w.numbers.used = 0
    append(w.numbers, top)
    while w.numbers.used:
        bucket = s.buckets[pop(w.numbers)]
        index = bucket.first
        while index >= 0:
            noted = push(w.centres)
            noted.face, noted.at = index, centre(s.faces[index].box)
            index = s.faces[index].next
        pair, bucket.child, bucket.first, bucket.count = bucket.child, 0, -1, 0
        if pair:
            append(w.numbers, pair)
            append(w.numbers, pair + 1)
            s.buckets[pair + 1].parent = -1
            s.buckets[pair].parent, s.buckets[pair].free = -1, s.free_bucket
            s.free_bucket = pair


@helper
def _halve(w: Record, first: int, end: int) -> int:
    """Sorts a run of centres about the middle of their longest side, and says where that is."""
    centres, box = w.centres, NOWHERE
    for i in range(first, end):
        box = holding(box, centres[i].at)
    x, y, z = extent(box)
    axis = (1.0, 0.0, 0.0) if x >= y and x >= z else (0.0, 1.0, 0.0) if y >= z else (0.0, 0.0, 1.0)
    limit, middle = dot(centre(box), axis), first
    for i in range(first, end):
        one, other = centres[i], centres[middle]
        if dot(one.at, axis) < limit:
            one.face, other.face, one.at, other.at = other.face, one.face, other.at, one.at
            middle += 1
    return middle if first < middle < end else first + end >> 1


@helper
def _arrange(s: Record, w: Record, top: int) -> None:
    """Builds afresh below a bucket. A tile that has outgrown itself is divided."""
    root = s.buckets[top]
    spare = root.tile if root.count > 2 * _TILE or root.parent < 0 else -1
    if spare >= 0:
        root.tile = -1
    _empty(s, w, top)
    step = push(w.steps)
    step.node, step.first, step.top = top, 0, w.centres.used
    while w.steps.used:
        step = pop(w.steps)
        index, first, end = step.node, step.first, step.top
        bucket = s.buckets[index]
        append(w.numbers, index)
        if bucket.tile < 0 and end - first <= _TILE:
            triangles = 0
            for i in range(first, end):
                triangles += s.faces[w.centres[i].face].count - 2
            if triangles <= _TILE:
                bucket.tile = spare if spare >= 0 else take(s.tiles, 1)
                tile, spare = s.tiles[bucket.tile], -1
                tile.bucket, tile.changed, tile.churn = index, CHANGED | UNSTITCHED, 0
        if end - first <= _BUCKET:
            for i in range(first, end):
                face = s.faces[w.centres[i].face]
                face.next, face.bucket, bucket.first = bucket.first, index, w.centres[i].face
            continue
        middle = _halve(w, first, end)
        bucket.child = s.free_bucket
        if bucket.child:
            s.free_bucket = s.buckets[bucket.child].free
        else:
            bucket.child = take(s.buckets, 2)
        for side in range(2):
            child, step = s.buckets[bucket.child + side], push(w.steps)
            child.child, child.parent, child.first, child.tile = 0, index, -1, bucket.tile
            step.node = bucket.child + side
            step.first, step.top = (middle, end) if side else (first, middle)
    while w.numbers.used:
        refit(s, s.buckets[pop(w.numbers)])


@entry
def arrange(solid: int, work: int) -> None:
    """Rebuilds where the buckets in `w.found` have been given too many faces."""
    s, w = solid_at(solid), work_at(work)
    w.steps.used = 0
    while w.found.used:
        index = w.found[w.found.used - 1]
        bucket = s.buckets[index]
        if bucket.count > _CROWDED and not bucket.child:
            tile = s.tiles[bucket.tile]
            if s.buckets[tile.bucket].count > 2 * _TILE or tile.churn > 2 * _TILE:
                index = tile.bucket
            count = s.buckets[index].count
            # Nothing may run out once the faces are taken from their buckets.
            w.centres.used = w.numbers.used = 0
            need(w.centres, count)
            need(w.numbers, s.buckets.used + 2 * count)
            need(w.steps, count)
            need(s.buckets, 2 * count)
            need(s.tiles, count)
            tile.churn = 0 if index == tile.bucket else tile.churn + count
            _arrange(s, w, index)
        pop(w.found)
