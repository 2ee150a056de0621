"""Takes away the faces that are buried where an imported mesh passes through itself."""

from xpy.bsp.kernels.cutting import cut_face, finish_pieces
from xpy.bsp.kernels.layout import DROP, KEEP, SHEET
from xpy.bsp.kernels.records import append, entry, need, solid_at, work_at
from xpy.bsp.kernels.sorting import rule

_BOUNDARY = rule(outside=DROP, along=KEEP, against=DROP, inside=DROP)


@entry
def trim(solid: int, work: int) -> None:
    """Lists the changes for `replace`."""
    s, w = solid_at(solid), work_at(work)
    w.hidden.used = w.pieces.used = w.points.used = w.steps.used = 0
    for i in range(s.faces.used):
        face = s.faces[i]
        if not face.flags & SHEET and cut_face(w, s, face, s, 0, _BOUNDARY, 0) != 1 << KEEP:
            append(w.hidden, i)
    need(s.points, finish_pieces(w))
    need(s.faces, w.pieces.used)
