"""The pieces of a cut, as triangles."""

from xpy.bsp.kernels.layout import FLIP, INSIDE, KEEP
from xpy.bsp.kernels.listing import fan
from xpy.bsp.kernels.records import entry, work_at

_ORDER = (KEEP, INSIDE, FLIP)


@entry
def list_pieces(work: int) -> tuple[int, int]:
    """Lists the outside, the inside and the caps. Gives where the first two end."""
    w = work_at(work)
    w.triangles.used = 0
    outside = inside = caps = 0
    for kind in _ORDER:
        for i in range(w.pieces.used):
            if w.pieces[i].kind == kind:
                fan(w, w.points, w.pieces[i], -1)
        outside, inside, caps = inside, caps, w.triangles.used
    return outside, inside
