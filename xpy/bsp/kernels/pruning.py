"""Rebuilds small subtrees that cuts have overgrown, from the faces that are there now."""

from xpy.bsp.kernels.cells import box_cell, clip, reach, wall_of
from xpy.bsp.kernels.layout import ADD, MIXED, SHEET
from xpy.bsp.kernels.merging import graft
from xpy.bsp.kernels.polygons import ACROSS, FRONT, box_of, copied, divide
from xpy.bsp.kernels.records import Pool, Record, append, entry, helper, push, solid_at, work_at
from xpy.bsp.kernels.surface import gather
from xpy.bsp.kernels.tree import leaf_at, make_leaf
from xpy.bsp.kernels.vectors import SAME, Box, extent, length, normal, padded

# One plain hole must not be enough to start a rebuild.
_ALLOWANCE = 200


@entry
def find_overgrown(solid: int, work: int, largest: int) -> int:
    """Lists in `w.pairs`, without repeats, the highest small subtree that doubled above a graft."""
    s, w = solid_at(solid), work_at(work)
    w.pairs.used = 0
    for i in range(w.grafts.used):
        index, found = w.grafts[i].target, -1
        if index and s.nodes[index].parent < 0:
            continue
        while index >= 0 and s.nodes[index].size <= largest:
            node = s.nodes[index]
            if node.size > 2 * node.built + _ALLOWANCE:
                found = index
            index = node.parent
        # Grafts are in the order of a walk, so those of one subtree come together.
        if found >= 0 and not (w.pairs.used and w.pairs[w.pairs.used - 1] == found):
            append(w.pairs, found)
    return w.pairs.used  # type: ignore[no-any-return]


@helper
def _room(node: Record, w: Record) -> Box:
    return padded(node.box, 0.01 * length(extent(node.box)) + 64 * w.snap)


@helper
def _narrow(w: Record, nodes: Pool, index: int, start: int, count: int) -> tuple[int, int]:
    """Clips a cell to a node's region, and lists in `w.numbers` the nodes whose walls did that."""
    w.numbers.used = 0
    while index > 0:
        wall = wall_of(nodes, index)
        low, high = reach(w, start, count, wall)
        if low <= w.rounding:
            append(w.numbers, index)
        if low < 0 < high:
            start, count = clip(w, start, count, wall)
        index = nodes[index].parent
    return start, count


@entry
def shatter_cell(solid: int, work: int, top: int) -> tuple[int, int]:
    """Makes shards of the faces in a node's region, and gives the cell for that region."""
    s, w = solid_at(solid), work_at(work)
    w.found.used = w.numbers.used = w.shards.used = w.points.used = 0
    box = padded(s.nodes[top].box, w.snap + s.grain)
    gather(s, w, box, SAME, box)
    box_cell(w, _room(s.nodes[top], w))
    cell = _narrow(w, s.nodes, top, 0, 8)
    for i in range(w.found.used):
        face = s.faces[w.found[i]]
        if face.flags & SHEET:
            continue
        start, count = copied(s.points, face.start, face.count, w.points), face.count
        for k in range(w.numbers.used):
            wall = wall_of(s.nodes, w.numbers[k])
            side, first, back, front = divide(w, start, count, face.plane, wall)
            if side == ACROSS:
                start, count = first + back, front
            elif side != FRONT:
                count = 0
                break
        if count:
            shard = push(w.shards)
            shard.face, shard.start, shard.count = w.found[i], start, count
            shard.box = box_of(w.points, start, count)
    return cell


@entry
def label_by_tree(solid: int, work: int, top: int, start: int, count: int) -> None:
    """Labels the sprouts' leaves from the subtree that they will replace."""
    s, w = solid_at(solid), work_at(work)
    old = s.nodes[top]
    for i in range(w.sprouts.used):
        node = w.sprouts[i]
        if node.child:
            continue
        if old.entity == MIXED or old.fill == MIXED:
            # No face marks where one entity or fill meets another, so the old planes must.
            first, number = _narrow(w, w.sprouts, i, start, count)
            graft(w, i, s.nodes, top, first, number, old, ADD)
        else:
            leaf = leaf_at(s.nodes, top, normal(node.plane))
            make_leaf(node, leaf.entity, leaf.fill, padded(node.box, w.snap + s.grain))
    w.grafts.used = 0
    noted = push(w.grafts)
    noted.target, noted.root = top, 0
