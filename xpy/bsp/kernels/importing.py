"""Turns a mesh into faces and labelled cells.

The mesh is in the workspace: `corners` holds three indices of `points` for each of `sources`, and
`mates` holds for each corner the one that starts the same edge in the next triangle, or -1.
Until the tree is labelled, a face's `kind` is the number of its closed part, or -1.
"""

from xpy.bsp.kernels.cells import box_cell
from xpy.bsp.kernels.layout import MOST_CORNERS, NOBODY, SHEET
from xpy.bsp.kernels.piercing import sound
from xpy.bsp.kernels.polygons import box_of, copied
from xpy.bsp.kernels.records import Record, append, entry, helper, pop, push, solid_at, work_at
from xpy.bsp.kernels.surface import refit
from xpy.bsp.kernels.tree import make_leaf
from xpy.bsp.kernels.vectors import (
    extent,
    facing,
    height,
    length,
    minus,
    normal,
    padded,
    turn,
)


@helper
def _after(corner: int) -> int:
    return corner - 2 if corner % 3 == 2 else corner + 1


@entry
def find_patches(work: int, slack: float) -> None:
    """Spreads each triangle's plane, in the order of `w.found`, to neighbours that lie on it."""
    w = work_at(work)
    w.numbers.used = 0
    for i in range(w.sources.used):
        w.sources[i].patch = -1
    for i in range(w.found.used):
        seed = w.found[i]
        if w.sources[seed].patch >= 0:
            continue
        plane, w.sources[seed].patch = w.sources[seed].plane, seed
        a, b, c = (
            w.points[w.corners[3 * seed]],
            w.points[w.corners[3 * seed + 1]],
            w.points[w.corners[3 * seed + 2]],
        )
        # The seed's rounding tilts its plane, so what is far from it is given more slack.
        tilt = slack * (length(minus(b, a)) + length(minus(c, a))) / turn(a, b, c, plane)
        tilt = tilt if 0 < tilt < 1e-4 else 0.0
        append(w.numbers, seed)
        while w.numbers.used:
            first = 3 * pop(w.numbers)
            for corner in range(first, first + 3):
                mate = w.mates[corner]
                if mate < 0 or w.sources[mate // 3].patch >= 0:
                    continue
                other, tip = w.sources[mate // 3], w.points[w.corners[_after(_after(mate))]]
                allowed = slack + tilt * length(minus(tip, a))
                if abs(height(plane, tip)) <= allowed and facing(plane, other.plane) > 0.5:
                    other.patch = seed
                    append(w.numbers, mate // 3)


@helper
def _spread(w: Record, source: Record, slack: float) -> None:
    """Adds like triangles to the ring of corners in `w.numbers`, while it stays convex."""
    ring, place = w.numbers, 0
    while place < ring.used < MOST_CORNERS:
        mate, place = w.mates[ring[place]], place + 1
        if mate < 0:
            continue
        other = w.sources[mate // 3]
        if (
            other.patch != source.patch
            or other.look != source.look
            or other.entity != source.entity
        ):
            continue
        tip = w.points[w.corners[_after(_after(mate))]]
        before = w.points[w.corners[ring[(place + ring.used - 2) % ring.used]]]
        start = w.points[w.corners[ring[place - 1]]]
        end = w.points[w.corners[ring[place % ring.used]]]
        after = w.points[w.corners[ring[(place + 1) % ring.used]]]
        if turn(before, start, tip, source.plane) <= slack * length(minus(tip, before)):
            continue
        if turn(tip, end, after, source.plane) <= slack * length(minus(after, tip)):
            continue
        other.patch = -1
        append(ring, 0)
        for i in range(ring.used - 1, place, -1):
            ring[i] = ring[i - 1]
        ring[place - 1], ring[place] = _after(mate), _after(_after(mate))
        place -= 1


@entry
def load_faces(solid: int, work: int, slack: float) -> None:
    """Joins triangles into convex faces, all in the first bucket. It uses up their patches."""
    s, w = solid_at(solid), work_at(work)
    bucket = s.buckets[0]
    for i in range(w.sources.used):
        source = w.sources[i]
        if source.patch < 0:
            continue
        w.numbers.used = 0
        for corner in range(3 * i, 3 * i + 3):
            append(w.numbers, corner)
        _spread(w, source, slack)
        source.patch = -1
        face = push(s.faces)
        face.start, face.count, face.plane = s.points.used, w.numbers.used, source.plane
        for k in range(face.count):
            append(s.points, w.points[w.corners[w.numbers[k]]])
        face.box = box_of(s.points, face.start, face.count)
        face.look, face.fill, face.entity = source.look, source.fill, source.entity
        face.flags, face.kind, face.bucket = source.flags, source.part, 0
        face.next, bucket.first = bucket.first, s.faces.used - 1
        s.sheets += face.flags & SHEET
    refit(s, bucket)


@entry
def shatter(solid: int, work: int) -> None:
    """Makes a shard of every closed face, and a cell around them all."""
    s, w = solid_at(solid), work_at(work)
    w.shards.used = w.points.used = 0
    for i in range(s.faces.used):
        face = s.faces[i]
        if not face.flags & SHEET:
            shard = push(w.shards)
            shard.face, shard.count, shard.box = i, face.count, face.box
            shard.start = copied(s.points, face.start, face.count, w.points)
    box = s.buckets[0].box
    box_cell(w, padded(box, 0.01 * length(extent(box))))


@helper
def _winding(s: Record, w: Record, part: int) -> float:
    """How many times a part, or with -1 the whole mesh, is around the point that was sounded."""
    winding = 0.0
    for i in range(w.hits.used):
        if part < 0 or s.faces[w.hits[i].face].kind == part:
            winding += w.hits[i].margin
    return winding


@helper
def _owner(s: Record, w: Record, beside: int) -> int:
    """A face of the first part that is around a sounded point; `beside`, if that is one."""
    best, first, nearest = -1, s.faces.used, 0.0
    for i in range(w.hits.used):
        hit = w.hits[i]
        part = s.faces[hit.face].kind
        is_better = part < first or (part == first and hit.fraction < nearest)
        if hit.margin > 0 and is_better and _winding(s, w, part) > 0:
            best, first, nearest = hit.face, part, hit.fraction
    return beside if beside >= 0 and s.faces[beside].kind == first else best


@entry
def label_by_winding(solid: int, work: int, slack: float) -> int:
    """Labels the sprouts' leaves, and counts those where a part passes through itself."""
    s, w = solid_at(solid), work_at(work)
    w.numbers.used = w.grafts.used = folded = 0
    for i in range(w.sprouts.used):
        node = w.sprouts[i]
        if node.child:
            continue
        sound(s, w, normal(node.plane), slack)
        winding = _winding(s, w, -1)
        folded += winding < 0
        if winding > 0:
            face = s.faces[_owner(s, w, node.fill)]
            folded += _winding(s, w, face.kind) > 1
            make_leaf(node, face.entity, face.fill, padded(node.box, slack))
        else:
            make_leaf(node, NOBODY, NOBODY, node.box)
    graft = push(w.grafts)
    graft.target = graft.root = 0
    return folded
