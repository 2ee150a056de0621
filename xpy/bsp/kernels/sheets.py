"""Collision where either operand has faces with no inside."""

from xpy.bsp.kernels.colliding import report
from xpy.bsp.kernels.layout import DROP, INSIDE, SHEET
from xpy.bsp.kernels.placing import place, read_matrix
from xpy.bsp.kernels.polygons import span, width
from xpy.bsp.kernels.records import Record, entry, helper, solid_at, work_at
from xpy.bsp.kernels.relating import contact
from xpy.bsp.kernels.snapping import snap
from xpy.bsp.kernels.sorting import is_beyond, rule, sort_face
from xpy.bsp.kernels.surface import gather
from xpy.bsp.kernels.vectors import (
    SAME,
    inverse_of,
    least,
    most,
    moved_box,
    padded,
    stretch,
)

_WITHIN = rule(outside=DROP, along=DROP, against=DROP, inside=INSIDE)


@helper
def _sink(w: Record, s: Record, face: Record, other: Record, shift: int, slack: float) -> None:
    """Reports the entities of the other solid that a sheet is inside. Its own goes at `shift`."""
    if is_beyond(other.nodes, s.points, face, slack):
        return
    w.pieces.used = w.points.used = 0
    sort_face(w, other.nodes, 0, s.points, face, _WITHIN)
    for i in range(w.pieces.used):
        if w.pieces[i].kind == INSIDE and width(w.points, w.pieces[i], face.plane) > 2 * slack:
            report(w.pairs, (face.entity << shift) + (w.pieces[i].entity << 32 - shift))


@helper
def _straddles(s: Record, face: Record, other: Record, slack: float) -> bool:
    low, high = span(s.points, face.start, face.count, other.plane)
    return least(-low, high) > slack


@entry
def collide_sheets(solid: int, other: int, spare: int, work: int) -> None:
    """Adds to the pairs that `collide` found."""
    a, b, placed, w = solid_at(solid), solid_at(other), solid_at(spare), work_at(work)
    w.found.used = w.numbers.used = w.steps.used = 0
    affine = read_matrix(a, b, w)
    grain = most(a.grain, b.grain * stretch(affine))
    slack, box = w.snap + grain, moved_box(affine, b.buckets[0].box)
    gather(a, w, box, inverse_of(affine), b.buckets[0].box)
    if not (w.found.used or b.sheets):
        return
    place(b, placed, affine, slack)
    snap(a, b, placed, w, inverse_of(affine), grain)
    for i in range(w.found.used):
        face = a.faces[w.found[i]]
        if face.flags & SHEET:
            _sink(w, a, face, placed, 32, slack)
    for i in range(placed.faces.used):
        face = placed.faces[i]
        if not (face.count and face.flags & SHEET):
            continue
        _sink(w, placed, face, a, 0, slack)
        w.found.used, box = 0, padded(face.box, slack)
        gather(a, w, box, SAME, box)
        for k in range(w.found.used):
            own = a.faces[w.found[k]]
            if (
                own.flags & SHEET
                and _straddles(a, own, face, slack)
                and _straddles(placed, face, own, slack)
                and contact(a, own, placed, face, slack) | contact(placed, face, a, own, slack)
            ):
                report(w.pairs, (own.entity << 32) + face.entity)
