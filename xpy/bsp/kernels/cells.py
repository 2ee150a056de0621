"""Convex cells, which say exactly which planes cross a region of a tree.

A cell is a run of vertices, each with three edges. Vertex v has four links, from 4v. The first
three name the far ends of its edges, as 4 * vertex + edge, counted from the cell's start; turning
to the next edge at each end walks around a face. Clipping needs no more than the signs of the
heights to keep that graph whole, so rounding cannot break it (Powell and Abel's method).
"""

from xpy.bsp.kernels.layout import MIXED, NOBODY
from xpy.bsp.kernels.records import Pool, Record, helper, need, pop, push, take
from xpy.bsp.kernels.vectors import (
    HUGE,
    NOWHERE,
    Affine,
    Box,
    Plane,
    between,
    height,
    holding,
    least,
    most,
    moved,
    signed,
    touch,
)


@helper
def box_cell(w: Record, box: Box) -> None:
    """Drops every cell, and makes the first eight vertices a box."""
    vertices, links = w.vertices, w.links
    vertices.used = links.used = 0
    take(vertices, 8)
    take(links, 32)
    for i in range(4):
        x = box[3] if i == 1 or i == 2 else box[0]
        y = box[4] if i >= 2 else box[1]
        vertices[i].at, vertices[i + 4].at = (x, y, box[2]), (x, y, box[5])
        here, after, before = 4 * i, 4 * (i + 1 & 3), 4 * (i + 3 & 3)
        links[here], links[here + 1], links[here + 2] = after + 2, here + 17, before
        links[here + 16], links[here + 17], links[here + 18] = before + 18, here + 1, after + 16


@helper
def move_cell(w: Record, start: int, count: int, affine: Affine) -> None:
    for i in range(start, start + count):
        w.vertices[i].at = moved(affine, w.vertices[i].at)


@helper
def reach(w: Record, start: int, count: int, plane: Plane) -> tuple[float, float]:
    low, high = HUGE, -HUGE
    for i in range(start, start + count):
        above = height(plane, w.vertices[i].at)
        low, high = least(low, above), most(high, above)
    return low, high


@helper
def cell_box(w: Record, start: int, count: int) -> Box:
    box = NOWHERE
    for i in range(start, start + count):
        box = holding(box, w.vertices[i].at)
    return box


@helper
def clip(w: Record, start: int, count: int, plane: Plane) -> tuple[int, int]:
    """The part of a cell in front of a plane. It replaces any cells that follow this one."""
    vertices, links = w.vertices, w.links
    first = start + count
    vertices.used, links.used = first, 4 * first
    # No edge gives more than one new vertex.
    take(vertices, 3 * count)
    need(links, 12 * count)
    links.used = 4 * vertices.used
    kept = 0
    for i in range(start, first):
        vertex = vertices[i]
        vertex.height = height(plane, vertex.at)
        links[4 * i + 3] = 4 * kept
        kept += vertex.height >= 0
    old, new, total = 4 * start, 4 * first, kept
    for i in range(start, first):
        vertex = vertices[i]
        if not vertex.height >= 0:
            continue
        here = links[4 * i + 3]
        vertices[first + (here >> 2)].at = vertex.at
        for edge in range(3):
            link = links[4 * i + edge]
            other = vertices[start + (link >> 2)]
            if other.height >= 0:
                links[new + here + edge] = links[old + (link | 3)] + (link & 3)
            else:
                fraction = vertex.height / (vertex.height - other.height)
                vertices[first + total].at = between(vertex.at, other.at, fraction)
                links[new + here + edge], links[new + 4 * total] = 4 * total, here + edge
                total += 1
    for i in range(kept, total):
        link = links[new + 4 * i]
        while link < 4 * kept:
            link = links[new + (link - 2 if link & 2 else link + 1)]
        links[new + link + 1], links[new + 4 * i + 2] = 4 * i + 2, link + 1
    vertices.used, links.used = first + total, 4 * (first + total)
    return first, total


@helper
def wall_of(nodes: Pool, index: int) -> Plane:
    """The plane of a node's parent, facing the node."""
    parent = nodes[nodes[index].parent]
    return signed(parent.plane, 2 * (index - parent.child) - 1)


@helper
def visit(w: Record, node: int, start: int, count: int, is_clipped: int) -> Record:
    """Notes a node to come back to, with its own cell, or else its parent's."""
    step = push(w.steps)
    step.node, step.start, step.count, step.mark = node, start, count, is_clipped
    return step


@helper
def rank(pairs: Pool, key: int) -> int:
    """Where a key is among sorted ones; if it is not there, -1 less where it belongs."""
    low, high = 0, pairs.used
    while low < high:
        middle = low + high >> 1
        if pairs[middle] == key:
            return middle  # type: ignore[no-any-return]
        if pairs[middle] < key:
            low = middle + 1
        else:
            high = middle
    return -1 - low


@helper
def next_leaf(
    w: Record, nodes: Pool, base: int, depth: float, wants_empty: int, partner: int, shift: int
) -> tuple[int, int, int]:
    """Goes on with a walk begun by `visit`, to the next leaf that its cell reaches, or -1.

    Also gives the part of the cell that is in that leaf. A subtree is skipped if the cell is not
    `depth` into it, or if its one entity, shifted left by `shift` and added to `partner`, is
    already among `w.pairs`.
    """
    while w.steps.used > base:
        step = pop(w.steps)
        index, start, count = step.node, step.start, step.count
        node = nodes[index]
        if node.entity == NOBODY and not wants_empty:
            continue
        if not step.mark:
            start, count = clip(w, start, count, wall_of(nodes, index))
        box = cell_box(w, start, count)
        while wants_empty or touch(node.box, box):
            is_known = shift >= 0 and node.entity != MIXED and w.pairs.used > 0
            if is_known and rank(w.pairs, (node.entity << shift) + partner) >= 0:
                break
            if not node.child:
                return index, start, count
            low, high = reach(w, start, count, node.plane)
            if low < -w.rounding and high > w.rounding:
                for side in range(2):
                    is_near = wants_empty or touch(nodes[node.child + side].box, box)
                    if is_near and (high if side else -low) > depth:
                        visit(w, node.child + side, start, count, 0)
                break
            if most(-low, high) < depth:
                break
            index = node.child + (low + high > 0)
            node = nodes[index]
    return -1, 0, 0
