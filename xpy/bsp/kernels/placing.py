"""Brings the second operand into the first one's coordinates."""

from xpy.bsp.kernels.layout import FARTHEST, NOBODY, ROUNDING, SNAP
from xpy.bsp.kernels.polygons import box_of, reverse
from xpy.bsp.kernels.records import Record, entry, helper, solid_at, take, work_at
from xpy.bsp.kernels.vectors import (
    HUGE,
    Affine,
    determinant,
    extent,
    farthest,
    inverse_of,
    least,
    length,
    most,
    moved,
    moved_box,
    moved_plane,
    padded,
    stretch,
)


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
    w.tilt = 2 * most(ROUNDING, w.rounding / size)
    # Where planes meet at a slight angle, rounding moves their line by far more than itself.
    w.sliver = least(3e7 * w.rounding, 1e-5 * size)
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
