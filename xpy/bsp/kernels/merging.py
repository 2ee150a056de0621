"""The tree's half of a merge: each cell of a that b reaches gets the part of b's tree it needs."""

from xpy.bsp.kernels.cells import (
    box_cell,
    cell_box,
    clip,
    move_cell,
    next_leaf,
    reach,
    visit,
    wall_of,
)
from xpy.bsp.kernels.layout import ADD, INTERSECT, NOBODY, SUBTRACT
from xpy.bsp.kernels.placing import read_matrix
from xpy.bsp.kernels.records import (
    Pool,
    Record,
    entry,
    helper,
    need,
    pop,
    push,
    solid_at,
    take,
    work_at,
)
from xpy.bsp.kernels.tree import make_leaf
from xpy.bsp.kernels.vectors import (
    extent,
    inverse_of,
    length,
    padded,
    raised,
    signed,
    stretch,
    touch,
)

_CROWD = 24


@helper
def graft(
    w: Record, sprout: int, nodes: Pool, top: int, start: int, count: int, own: Record, mode: int
) -> None:
    """Grows at a sprout the subtree at `top`, less the planes that miss the cell.

    With ADD its leaves are copied. With SUBTRACT its empty leaves become `own`, and with INTERSECT
    its solid ones do; the rest are empty.
    """
    sprouts, base = w.sprouts, w.steps.used
    visit(w, top, start, count, 1).other = sprout
    while w.steps.used > base:
        step = pop(w.steps)
        index, start, count, made = step.node, step.start, step.count, sprouts[step.other]
        node, box = nodes[index], own.box
        if node.entity != NOBODY:
            if not step.mark:
                start, count = clip(w, start, count, wall_of(nodes, index))
            box = padded(cell_box(w, start, count), w.snap)
        while node.child and touch(node.box, box):
            low, high = reach(w, start, count, node.plane)
            if low < -w.rounding and high > w.rounding:
                break
            node = nodes[node.child + (low + high > 0)]
        is_solid = touch(node.box, box)
        if is_solid and node.child:
            made.plane, made.child = node.plane, take(sprouts, 2)
            for side in range(2):
                visit(w, node.child + side, start, count, 0).other = made.child + side
        elif is_solid == (mode == SUBTRACT):
            make_leaf(made, NOBODY, NOBODY, box)
        elif mode == ADD:
            make_leaf(made, node.entity, node.fill, box)
        else:
            make_leaf(made, own.entity, own.fill, own.box if mode == SUBTRACT else box)


@entry
def merge(solid: int, other: int, spare: int, work: int, operation: int) -> int:
    """After `cut`, lists the grafts, and makes sure that a has room for them.

    Only the part of a cell within a convex hull of b is looked at. That is enough: the hull clears
    b on all sides, so a convex leaf that is solid within it cannot reach outside it.
    """
    a, b, placed, w = solid_at(solid), solid_at(other), solid_at(spare), work_at(work)
    w.sprouts.used = w.grafts.used = w.steps.used = 0
    affine = read_matrix(a, b, w)
    start, count = 0, 8
    if operation == INTERSECT:
        box = a.nodes[0].box
        box_cell(w, padded(box, 0.01 * length(extent(box))))
    else:
        box = b.nodes[0].box
        margin = 4 * (w.snap + a.grain) * stretch(inverse_of(affine)) + 4 * b.grain
        box_cell(w, padded(box, 0.001 * length(extent(box)) + margin))
        move_cell(w, 0, 8, affine)
        # A close hull costs more than it saves unless there is much nearby to rule out.
        node, is_crowded = placed.nodes[0], w.found.used > _CROWD
        while is_crowded and node.child and placed.nodes[node.child + 1].entity == NOBODY:
            start, count = clip(w, start, count, signed(raised(node.plane, 64 * w.snap), -1.0))
            node = placed.nodes[node.child]
    if (a if operation == INTERSECT else b).nodes[0].entity != NOBODY:
        visit(w, 0, start, count, 1)
    wants_empty = int(operation != SUBTRACT and operation != INTERSECT)
    while True:
        index, start, count = next_leaf(w, a.nodes, 0, 0.0, wants_empty, 0, -1)
        if index < 0:
            break
        leaf = a.nodes[index]
        mode = ADD if leaf.entity == NOBODY else INTERSECT if operation == INTERSECT else SUBTRACT
        if operation == ADD and mode != ADD:
            continue
        noted = push(w.grafts)
        noted.target, noted.root = index, take(w.sprouts, 1)
        graft(w, noted.root, placed.nodes, 0, start, count, leaf, mode)
    need(a.nodes, w.sprouts.used)
    return w.sprouts.used  # type: ignore[no-any-return]
