"""Collision: the walk of a merge, with no tree made. A pair is `(a's << 32) + b's` entity."""

from xpy.bsp.kernels.cells import box_cell, move_cell, next_leaf, rank, visit
from xpy.bsp.kernels.layout import MIXED, NO_PAIR, NOBODY, SEVERAL, SHEETS
from xpy.bsp.kernels.placing import read_matrix
from xpy.bsp.kernels.records import Pool, Record, append, entry, helper, solid_at, work_at
from xpy.bsp.kernels.vectors import (
    ZERO,
    extent,
    height,
    inverse_of,
    length,
    most,
    padded,
    plus,
    stretch,
    times,
)


@helper
def report(pairs: Pool, key: int) -> None:
    """Keeps the list sorted, and free of repeats."""
    place = -1 - rank(pairs, key)
    if place >= 0:
        append(pairs, key)
        for i in range(pairs.used - 1, place, -1):
            pairs[i] = pairs[i - 1]
        pairs[place] = key


@helper
def _is_deep(w: Record, nodes: Pool, start: int, count: int, slack: float) -> bool:
    """Whether the middle of a cell is well inside a solid, which settles most hits at once."""
    total = ZERO
    for i in range(start, start + count):
        total = plus(total, w.vertices[i].at)
    point, node = times(total, 1 / count), nodes[0]
    while node.child:
        above = height(node.plane, point)
        if abs(above) <= slack:
            return False
        node = nodes[node.child + (above > 0)]
    return node.entity != NOBODY  # type: ignore[no-any-return]


@entry
def collide(solid: int, other: int, work: int) -> int:
    """Lists the overlaps of cells in `w.pairs`. Gives the only pair, or else why not."""
    a, b, w = solid_at(solid), solid_at(other), work_at(work)
    w.pairs.used = w.steps.used = 0
    affine = read_matrix(a, b, w)
    inverse, root = inverse_of(affine), b.nodes[0]
    slack = w.snap + most(a.grain, b.grain * stretch(affine))
    inner, rounding = slack * stretch(inverse), w.rounding
    if root.entity != NOBODY:
        box_cell(w, padded(root.box, 0.001 * length(extent(root.box)) + 4 * inner))
        move_cell(w, 0, 8, affine)
        visit(w, 0, 0, 8, 1)
    shift = -1 if root.entity == MIXED else 32
    while True:
        w.rounding = rounding
        index, start, count = next_leaf(w, a.nodes, 0, slack, 0, root.entity, shift)
        if index < 0:
            break
        key, base = a.nodes[index].entity << 32, w.steps.used
        move_cell(w, start, count, inverse)
        w.rounding = rounding * stretch(inverse)
        if root.entity != MIXED and _is_deep(w, b.nodes, start, count, inner):
            report(w.pairs, key + root.entity)
        else:
            visit(w, 0, start, count, 1)
        while w.steps.used > base:
            index = next_leaf(w, b.nodes, base, inner, 0, key, 0)[0]
            if index >= 0:
                report(w.pairs, key + b.nodes[index].entity)
        if w.pairs.used and root.entity != MIXED and a.nodes[0].entity != MIXED:
            break
    if a.sheets or b.sheets:
        return SHEETS
    return NO_PAIR if not w.pairs.used else SEVERAL if w.pairs.used > 1 else w.pairs[0]
