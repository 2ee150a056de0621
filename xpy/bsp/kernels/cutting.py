"""The surface's half of a merge: each operand's faces go through the other's tree."""

from xpy.bsp.kernels.joining import join, surround
from xpy.bsp.kernels.layout import (
    ADD,
    CAP,
    DROP,
    FLIP,
    FOREIGN,
    FRAYED,
    INSIDE,
    INTERSECT,
    KEEP,
    MOST_CORNERS,
    SECTION,
    SHEET,
    STITCHED,
    TOGGLE,
)
from xpy.bsp.kernels.placing import place, read_matrix
from xpy.bsp.kernels.polygons import box_of, copied, reverse, width
from xpy.bsp.kernels.records import Record, append, entry, helper, need, solid_at, work_at
from xpy.bsp.kernels.snapping import snap
from xpy.bsp.kernels.sorting import alike, is_beyond, node_around, rule, sort_face
from xpy.bsp.kernels.surface import gather
from xpy.bsp.kernels.tree import leaf_at
from xpy.bsp.kernels.vectors import (
    SAME,
    centre,
    inverse_of,
    most,
    moved_box,
    padded,
    signed,
    stretch,
    touch,
)

# For each operation: a's faces, a's sheets, b's faces and b's sheets. Where faces coincide, it is
# a's that stays. A sheet that lies on a surface counts as inside.
_RULES = tuple(
    rule(outside=outside, along=along, against=against, inside=inside)
    for outside, along, against, inside in (
        *((KEEP, DROP, KEEP, DROP), (KEEP, DROP, DROP, DROP)),  # subtract
        *((DROP, DROP, DROP, FLIP), (DROP, DROP, DROP, DROP)),
        *((KEEP, KEEP, DROP, DROP), (KEEP, DROP, DROP, DROP)),  # add
        *((KEEP, DROP, DROP, DROP), (KEEP, DROP, DROP, DROP)),
        *((DROP, KEEP, DROP, KEEP), (DROP, KEEP, KEEP, KEEP)),  # intersect
        *((DROP, DROP, DROP, CAP), (DROP, KEEP, KEEP, KEEP)),
        *((KEEP, DROP, DROP, FLIP), (KEEP, DROP, DROP, DROP)),  # toggle
        *((KEEP, DROP, DROP, FLIP), (KEEP, DROP, DROP, DROP)),
        *((KEEP, INSIDE, KEEP, INSIDE), (KEEP, INSIDE, INSIDE, INSIDE)),  # section
        *((DROP, DROP, DROP, FLIP), (DROP, DROP, DROP, DROP)),
    )
)
_WANTED = ~(1 << DROP)


@helper
def _tidy(w: Record, first: int, whole: int, count: int) -> None:
    """If a face's pieces are one hole and its surroundings, redraws those with fewer."""
    pieces = w.pieces
    if pieces.used - first < 3:
        return
    join(w, first, ~(1 << KEEP))
    end, like = pieces.used, first
    if end - first < 3:
        return
    if not alike(pieces[first], pieces[first + 1]) and alike(pieces[first + 1], pieces[first + 2]):
        like += 1
    hole = -1
    for i in range(first, end):
        if not alike(pieces[i], pieces[like]):
            if hole >= 0:
                return
            hole = i
    if hole < 0 or pieces[like].kind == DROP:
        return
    append(pieces, pieces[like])
    pieces[end].start, pieces[end].count = whole, count
    if surround(w, pieces[end], pieces[hole], pieces[like]):
        for i in range(first, end):
            if i != hole:
                pieces[i].count = 0
    pieces[end].count = 0


@helper
def cut_face(
    w: Record, s: Record, face: Record, other: Record, top: int, verdicts: int, flags: int
) -> int:
    """Adds the wanted pieces of a face of s to `w.pieces`, and gives a bit for each kind it had.

    `flags` is FOREIGN for a face of b. A face of a that is kept whole is not added.
    """
    pieces, points = w.pieces, w.points
    first = pieces.used
    whole = sort_face(w, other.nodes, top, s.points, face, verdicts)
    kinds = 0
    for i in range(first, pieces.used):
        kinds |= 1 << pieces[i].kind
    if kinds == 1 << (DROP if flags else KEEP):
        pieces.used, points.used = first, whole
        return kinds
    for i in range(first, pieces.used):
        piece = pieces[i]
        piece.plane, piece.box = face.plane, box_of(points, piece.start, piece.count)
        piece.look, piece.flags = face.look, face.flags & ~STITCHED | flags | FRAYED
        piece.bucket = -1 if flags else face.bucket
        is_change = piece.kind != (DROP if flags else KEEP)
        if w.sliver >= 0 and is_change and width(points, piece, face.plane) > w.sliver:
            w.sliver = -1.0
    _tidy(w, first, whole, face.count)
    kept = first
    for i in range(first, pieces.used):
        piece = pieces[i]
        if piece.kind == DROP or not piece.count:
            continue
        if piece.kind == KEEP:
            piece.entity, piece.fill = face.entity, face.fill
        elif flags:
            piece.look = piece.fill
        if piece.kind == FLIP:
            piece.plane = signed(piece.plane, -1.0)
            reverse(points, piece)
        pieces[kept] = piece
        kept += 1
    pieces.used = kept
    return kinds


@helper
def finish_pieces(w: Record) -> int:
    """Makes the pieces fit to be a solid's faces, and counts their corners."""
    join(w, 0, _WANTED)
    i = corners = 0
    while i < w.pieces.used:
        piece = w.pieces[i]
        if piece.count > MOST_CORNERS:
            append(w.pieces, piece)
            rest = w.pieces[w.pieces.used - 1]
            rest.count = piece.count - MOST_CORNERS + 2
            rest.start = copied(w.points, piece.start + MOST_CORNERS - 1, rest.count - 1, w.points)
            append(w.points, w.points[piece.start])
            piece.count = MOST_CORNERS
        i, corners = i + 1, corners + piece.count
    return corners


@entry
def cut(solid: int, other: int, spare: int, work: int, operation: int, is_added: int) -> int:
    """Lists a's faces that go in `w.hidden`, and those that come in `w.pieces`; counts both.

    It leaves b in `spare`, placed by `w.matrix`. If `is_added`, `w.looks` renumbers b's looks.
    """
    a, b, placed, w = solid_at(solid), solid_at(other), solid_at(spare), work_at(work)
    w.found.used = w.hidden.used = w.pieces.used = w.points.used = 0
    w.numbers.used = w.steps.used = 0
    affine = read_matrix(a, b, w)
    inverse, grain = inverse_of(affine), most(a.grain, b.grain * stretch(affine))
    margin = w.snap + grain
    inner = padded(b.buckets[0].box, 2 * margin * stretch(inverse))
    box = moved_box(affine, inner)
    if operation == INTERSECT:
        everywhere = padded(a.buckets[0].box, margin)
        gather(a, w, everywhere, SAME, everywhere)
    elif b.buckets[0].count:
        gather(a, w, box, inverse, inner)
    if not w.found.used and operation != ADD and operation != TOGGLE:
        # With no face near, b is all inside or all outside.
        middle = centre(box)
        if not touch(leaf_at(a.nodes, 0, middle).box, middle + middle):
            return 0
    place(b, placed, affine, margin)
    snap(a, b, placed, w, inverse, grain)
    for i in range(w.found.used):
        face = a.faces[w.found[i]]
        if operation != INTERSECT and is_beyond(placed.nodes, a.points, face, 2 * margin):
            continue
        verdicts = _RULES[4 * operation + (face.flags & SHEET)]
        if cut_face(w, a, face, placed, 0, verdicts, 0) != 1 << KEEP:
            append(w.hidden, w.found[i])
    for i in range(placed.nodes.used if is_added else 0):
        node = placed.nodes[i]
        if node.fill >= 0:
            node.fill = w.looks[node.fill]
    top = node_around(a.nodes, box)
    for i in range(placed.faces.used):
        face = placed.faces[i]
        if face.count:
            if is_added:
                face.look, face.fill = w.looks[face.look], w.looks[face.fill]
            first, verdicts = w.pieces.used, _RULES[4 * operation + 2 + (face.flags & SHEET)]
            cut_face(w, placed, face, a, top, verdicts, FOREIGN)
            if operation == SECTION:
                for k in range(first, w.pieces.used):
                    w.pieces[k].entity = face.entity
    if w.sliver >= 0:
        w.pieces.used = w.hidden.used = 0
    if operation != SECTION:
        need(a.points, finish_pieces(w))
        need(a.faces, w.pieces.used)
        need(w.found, w.hidden.used + w.pieces.used)
    return w.hidden.used + w.pieces.used  # type: ignore[no-any-return]
