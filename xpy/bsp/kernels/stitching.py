"""Where a corner of one face lies along an edge of another, it is drawn as a corner of both.

Otherwise rounding in the rasterizer opens pinholes there. Faces keep only their true corners, and
a flag that says they have such guests, so that cutting never pays for this.
"""

from xpy.bsp.kernels.cells import rank
from xpy.bsp.kernels.layout import CHANGED, FRAYED, ROUNDING, STITCHED, UNSTITCHED
from xpy.bsp.kernels.listing import add_triangle, fan
from xpy.bsp.kernels.polygons import span
from xpy.bsp.kernels.records import (
    Pool,
    Record,
    append,
    entry,
    helper,
    pop,
    push,
    solid_at,
    work_at,
)
from xpy.bsp.kernels.surface import gather, refit
from xpy.bsp.kernels.vectors import (
    SAME,
    apart,
    cross,
    dot,
    farthest,
    height,
    minus,
    padded,
    touch,
)


@helper
def _slack(s: Record) -> float:
    return 8 * ROUNDING * farthest(s.buckets[0].box)


@helper
def _guests(w: Record, points: Pool, face: Record, s: Record, other: Record, slack: float) -> None:
    """Adds to `w.hits` the corners of a face of s that lie within this face's edges.

    A hit's `face` is the point's index in `w.points`, and its fraction counts edges too.
    """
    box = padded(face.box, slack)
    for k in range(other.start, other.start + other.count):
        point = s.points[k]
        if abs(height(face.plane, point)) > 4 * slack or not touch(box, point + point):
            continue
        last = points[face.start + face.count - 1]
        for i in range(face.count):
            corner = points[face.start + i]
            edge, away = minus(corner, last), minus(point, last)
            size, along, aside = dot(edge, edge), dot(edge, away), cross(edge, away)
            is_along = 0 < along < size and dot(aside, aside) <= slack * slack * size
            if is_along and apart(point, last) > 2 * slack and apart(point, corner) > 2 * slack:
                hit = push(w.hits)
                hit.face = w.points.used
                hit.fraction = (i or face.count) - 1 + along / size
                append(w.points, point)
                break
            last = corner


@helper
def _all_guests(w: Record, points: Pool, face: Record, s: Record, slack: float) -> None:
    base, box = w.found.used, padded(face.box, slack)
    gather(s, w, box, SAME, box)
    for i in range(base, w.found.used):
        _guests(w, points, face, s, s.faces[w.found[i]], slack)
    w.found.used = base


@helper
def _weave(w: Record, points: Pool, face: Record, index: int, slack: float) -> None:
    """Triangulates a face with the guests in `w.hits`. No triangle lies along a single edge."""
    hits, ring = w.hits, w.points
    if not hits.used:
        fan(w, points, face, index)
        return
    for i in range(1, hits.used):
        point, fraction, k = hits[i].face, hits[i].fraction, i
        while k and hits[k - 1].fraction > fraction:
            hits[k] = hits[k - 1]
            k -= 1
        hits[k].face, hits[k].fraction = point, fraction
    first, second, last, k = ring.used, 0, 0, 0
    for i in range(face.count):
        last = ring.used
        second = last if i == 1 else second
        append(ring, points[face.start + i])
        while k < hits.used and hits[k].fraction < i + 1:
            if apart(ring[hits[k].face], ring[ring.used - 1]) > 2 * slack:
                append(ring, ring[hits[k].face])
            k += 1
    append(ring, ring[first])
    # A fan from the first corner, except along its own two edges.
    is_lone = last == second + 1
    for i in range(first + is_lone, ring.used - 1):
        if i < second:
            apex = second + 1
        elif i >= last:
            apex = first + 1 if is_lone else last - 1
        elif second < i < last - 1:
            apex = first
        else:
            continue
        add_triangle(w, ring[apex], ring[i], ring[i + 1], face, index)


@helper
def _list_tile(s: Record, w: Record, tile: int) -> None:
    """Adds a tile's faces to `w.pairs`."""
    append(w.numbers, s.tiles[tile].bucket)
    while w.numbers.used:
        bucket = s.buckets[pop(w.numbers)]
        if bucket.child:
            append(w.numbers, bucket.child + 1)
            append(w.numbers, bucket.child)
        index = bucket.first
        while index >= 0:
            append(w.pairs, index)
            index = s.faces[index].next


@entry
def stitch(solid: int, work: int) -> None:
    """Flags the faces that have guests since the last merges, and marks their tiles as changed."""
    s, w = solid_at(solid), work_at(work)
    slack = _slack(s)
    for tile in range(s.tiles.used):
        if not s.tiles[tile].changed & UNSTITCHED:
            continue
        w.pairs.used = w.numbers.used = 0
        _list_tile(s, w, tile)
        for i in range(w.pairs.used):
            face = s.faces[w.pairs[i]]
            if not face.flags & FRAYED:
                continue
            w.found.used, box = 0, padded(face.box, slack)
            gather(s, w, box, SAME, box)
            for k in range(w.found.used):
                other = s.faces[w.found[k]]
                low, high = span(s.points, other.start, other.count, face.plane)
                if low > 4 * slack or high < -4 * slack:
                    continue
                for host, guest in ((face, other), (other, face)):
                    w.hits.used = w.points.used = 0
                    if not host.flags & STITCHED:
                        _guests(w, s.points, host, s, guest, slack)
                    if w.hits.used:
                        host.flags |= STITCHED
                # It may also have lost a guest with the face that was here.
                if other.flags & STITCHED:
                    s.tiles[s.buckets[other.bucket].tile].changed |= CHANGED
            face.flags &= ~FRAYED
        s.tiles[tile].changed &= ~UNSTITCHED


@entry
def shelve(spare: int) -> None:
    """Puts all of a spare solid's faces in its first bucket."""
    s = solid_at(spare)
    s.buckets.used = s.tiles.used = s.free_bucket = 0
    bucket, tile = push(s.buckets), push(s.tiles)
    bucket.child, bucket.parent, bucket.tile = 0, -1, 0
    tile.bucket = tile.churn = 0
    bucket.first = s.faces.used - 1
    for i in range(s.faces.used):
        s.faces[i].next, s.faces[i].bucket = i - 1, 0
    refit(s, bucket)


@entry
def list_tiles(solid: int, other: int, work: int, kind: int) -> None:
    """Adds the triangles of the tiles in `w.found`, but not of the sorted `w.hidden`.

    They are stitched to another solid's faces too, unless that is the same one. If `kind` is not
    negative, it is instead the faces of that kind that are listed.
    """
    s, t, w = solid_at(solid), solid_at(other), work_at(work)
    w.numbers.used = w.pairs.used = 0
    for i in range(w.found.used if kind < 0 else 0):
        _list_tile(s, w, w.found[i])
    for i in range(s.faces.used if kind >= 0 else 0):
        if s.faces[i].kind == kind:
            append(w.pairs, i)
    slack = _slack(t if kind >= 0 and t.buckets[0].count else s)
    for i in range(w.pairs.used):
        index = w.pairs[i]
        face = s.faces[index]
        if kind < 0 and rank(w.hidden, index) >= 0:
            continue
        w.hits.used = w.points.used = 0
        if face.flags & (STITCHED | FRAYED):
            _all_guests(w, s.points, face, s, slack)
        if solid != other:
            _all_guests(w, s.points, face, t, slack)
        _weave(w, s.points, face, index, slack)
