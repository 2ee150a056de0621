"""Brings the second operand into the first one's coordinates, and onto its planes."""

from xpy.bsp.kernels.layout import FARTHEST, FOREIGN, NOBODY, ROUNDING, SNAP
from xpy.bsp.kernels.polygons import box_of, reverse
from xpy.bsp.kernels.records import Record, append, entry, helper, solid_at, take, work_at
from xpy.bsp.kernels.vectors import (
    HUGE,
    Affine,
    Box,
    Plane,
    centre,
    determinant,
    dot,
    extent,
    facing,
    farthest,
    height,
    inverse_of,
    least,
    length,
    meeting,
    most,
    moved,
    moved_box,
    moved_plane,
    normal,
    padded,
    same,
    signed,
    stretch,
)

_ASKEW = (0.2673, 0.5345, 0.7918)
_TILT = 1e-5


@helper
def read_matrix(a: Record, b: Record, w: Record) -> Affine:
    """Checks `w.matrix`, and sets the tolerances for b placed by it beside a."""
    m = w.matrix
    affine = (m[0], m[1], m[2], -m[3]), (m[4], m[5], m[6], -m[7]), (m[8], m[9], m[10], -m[11])
    scale = stretch(affine)
    askew = abs(m[12]) + abs(m[13]) + abs(m[14]) + abs(m[15] - 1) + 0 * (m[3] + m[7] + m[11])
    if not (askew < 1e-9 and abs(determinant(affine)) > 1e-14 * scale * scale * scale):
        raise ValueError("a matrix must be finite, invertible and affine, with 0 0 0 1 as last row")
    reach, size = 0.0, HUGE
    if b.buckets[0].count:
        box = moved_box(affine, b.buckets[0].box)
        reach, size = most(farthest(box), farthest(b.buckets[0].box) * scale), length(extent(box))
        if not reach <= FARTHEST:
            raise ValueError("the matrix puts the solid more than 1e12 from the origin")
    if a.buckets[0].count:
        box = a.buckets[0].box
        reach, size = most(reach, farthest(box)), least(size, length(extent(box)))
    w.rounding = ROUNDING * reach
    w.snap = most(SNAP * least(size, reach), 32 * w.rounding)
    return affine


@entry
def check_matrix(solid: int, other: int, work: int) -> None:
    read_matrix(solid_at(solid), solid_at(other), work_at(work))


@helper
def place(b: Record, placed: Record, affine: Affine, margin: float) -> None:
    """Copies b's tree and faces, moved. The two may be the same solid."""
    inverse = inverse_of(affine)
    nodes, faces, points = b.nodes.used, b.faces.used, b.points.used
    placed.nodes.used = placed.faces.used = placed.points.used = 0
    take(placed.nodes, nodes)
    take(placed.faces, faces)
    take(placed.points, points)
    for i in range(nodes):
        placed.nodes[i] = b.nodes[i]
        node = placed.nodes[i]
        if node.child:
            node.plane = moved_plane(inverse, node.plane)
        if node.entity != NOBODY:
            node.box = padded(moved_box(affine, node.box), margin)
    for i in range(faces):
        placed.faces[i] = b.faces[i]
        face = placed.faces[i]
        for k in range(face.start, face.start + face.count):
            placed.points[k] = moved(affine, b.points[k])
        if determinant(affine) < 0:
            reverse(placed.points, face)
        face.plane = moved_plane(inverse, face.plane)
        face.box = box_of(placed.points, face.start, face.count)


@helper
def _slot(plane: Plane, shift: float, slots: int) -> int:
    return int(least(most(abs(dot(normal(plane), _ASKEW)) + shift, 0.0), 0.999) * slots)


@helper
def _snapped(a: Record, w: Record, plane: Plane, box: Box, grain: float) -> Plane:
    best, closest, slots = plane, HUGE, w.found.used
    middle, radius = centre(box), length(extent(box)) / 2
    for slot in range(_slot(plane, -_TILT, slots), _slot(plane, _TILT, slots) + 1):
        link = w.numbers[slot]
        while link >= 0:
            face, link = a.faces[w.numbers[link]], w.numbers[link + 1]
            cosine = facing(face.plane, plane)
            if abs(cosine) < 1 - _TILT * _TILT:
                continue
            difference = meeting(face.plane, plane)
            gap = abs(height(difference, middle)) + length(normal(difference)) * radius
            if gap < closest and gap <= w.snap + (0.0 if face.flags & FOREIGN else grain):
                best, closest = signed(face.plane, 1.0 if cosine > 0 else -1.0), gap
    return best


@helper
def snap(a: Record, placed: Record, w: Record, box: Box, grain: float) -> None:
    """Where a plane all but matches, across a box, that of a face in `w.found`, makes it the same.

    Otherwise rounding would leave a film across a flush cut. `grain` is the added rounding of
    imported faces.
    """
    table, slots = w.numbers, w.found.used
    if not slots:
        return
    table.used = 0
    for _ in range(slots):
        append(table, -1)
    for i in range(slots):
        plane = a.faces[w.found[i]].plane
        slot = _slot(plane, 0.0, slots)
        link = table[slot]
        while link >= 0 and not same(a.faces[table[link]].plane, plane):
            link = table[link + 1]
        if link < 0:
            append(table, w.found[i])
            append(table, table[slot])
            table[slot] = table.used - 2
    for i in range(placed.nodes.used):
        node = placed.nodes[i]
        if node.child:
            node.plane = _snapped(a, w, node.plane, box, grain)
    for i in range(placed.faces.used):
        face = placed.faces[i]
        if face.count:
            face.plane = _snapped(a, w, face.plane, box, grain)
    table.used = 0
