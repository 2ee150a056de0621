"""Makes the changes to the surface that a cut listed."""

from xpy.bsp.kernels.layout import CHANGED, SHEET, UNSTITCHED
from xpy.bsp.kernels.records import Record, append, entry, helper, need, solid_at, take, work_at
from xpy.bsp.kernels.surface import refit_above
from xpy.bsp.kernels.vectors import Box, both, box_area


@helper
def _remove(s: Record, index: int) -> None:
    face = s.faces[index]
    bucket = s.buckets[face.bucket]
    if bucket.first == index:
        bucket.first = face.next
    else:
        before = s.faces[bucket.first]
        while before.next != index:
            before = s.faces[before.next]
        before.next = face.next
    # A free run of points holds the start of the next in its first coordinate.
    s.points[face.start] = (float(s.gaps[face.count]), 0.0, 0.0)
    s.gaps[face.count] = face.start
    s.sheets -= face.flags & SHEET
    face.count, face.next, s.free_face = 0, s.free_face, index


@helper
def _home(s: Record, box: Box, index: int) -> int:
    """The bucket that grows least by taking a face, sought from one that is likely to be near."""
    while index and box_area(both(s.buckets[index].box, box)) > box_area(s.buckets[index].box):
        index = s.buckets[index].parent
    while s.buckets[index].child:
        index = s.buckets[index].child
        one, other = s.buckets[index].box, s.buckets[index + 1].box
        first = box_area(both(one, box)) - 0.99 * box_area(one)
        index += box_area(both(other, box)) - 0.99 * box_area(other) < first
    return index


@helper
def _insert(s: Record, w: Record, piece: Record) -> None:
    index = s.free_face
    if index >= 0:
        s.free_face = s.faces[index].next
    else:
        index = take(s.faces, 1)
    s.faces[index] = piece
    face = s.faces[index]
    face.start = s.gaps[face.count]
    if face.start >= 0:
        s.gaps[face.count] = int(s.points[face.start][0])
    else:
        face.start = take(s.points, face.count)
    for i in range(face.count):
        s.points[face.start + i] = w.points[piece.start + i]
    bucket = s.buckets[face.bucket]
    face.next, bucket.first = bucket.first, index
    s.sheets += face.flags & SHEET


@helper
def _note(s: Record, w: Record, index: int) -> None:
    """Lists a bucket, once. A count of -1 marks it until it is refitted."""
    bucket = s.buckets[index]
    if bucket.count >= 0:
        bucket.count, s.tiles[bucket.tile].changed = -1, CHANGED | UNSTITCHED
        append(w.found, index)


@entry
def replace(solid: int, work: int) -> None:
    """Swaps `w.hidden` for `w.pieces`, and lists the buckets that changed in `w.found`."""
    s, w = solid_at(solid), work_at(work)
    w.found.used = 0
    need(w.found, w.hidden.used + w.pieces.used)
    for i in range(w.hidden.used):
        _note(s, w, s.faces[w.hidden[i]].bucket)
        _remove(s, w.hidden[i])
    for i in range(w.pieces.used):
        piece = w.pieces[i]
        if piece.bucket < 0:
            piece.bucket = _home(s, piece.box, w.pieces[i - 1].bucket if i else 0)
        _note(s, w, piece.bucket)
        _insert(s, w, piece)
    for i in range(w.found.used):
        refit_above(s, w.found[i])
