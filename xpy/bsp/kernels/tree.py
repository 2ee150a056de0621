"""Keeps a tree in order: what inner nodes know of their subtrees, and the swapping of subtrees.

New subtrees are grown among the workspace's sprouts, and planted only when all are complete.
"""

from xpy.bsp.kernels.layout import MIXED, NOBODY
from xpy.bsp.kernels.records import (
    Pool,
    Record,
    append,
    entry,
    helper,
    need,
    pop,
    solid_at,
    take,
    work_at,
)
from xpy.bsp.kernels.vectors import NOWHERE, Box, Vector, both, height


@helper
def leaf_at(nodes: Pool, index: int, point: Vector) -> Record:
    node = nodes[index]
    while node.child:
        node = nodes[node.child + (height(node.plane, point) > 0)]
    return node


@helper
def make_leaf(node: Record, entity: int, fill: int, box: Box) -> None:
    node.child, node.entity, node.size, node.built = 0, entity, 1, 1
    node.fill = NOBODY if entity == NOBODY else fill
    node.box = NOWHERE if entity == NOBODY else box


@helper
def _shared(one: int, other: int) -> int:
    if one == NOBODY:
        return other
    return MIXED if NOBODY != other != one else one


@helper
def summarize(nodes: Pool, node: Record) -> int:
    """Updates an inner node. If its children are like leaves it absorbs them, and gives them."""
    child: int = node.child
    back, front = nodes[child], nodes[child + 1]
    node.box = both(back.box, front.box)
    node.entity, node.fill = _shared(back.entity, front.entity), _shared(back.fill, front.fill)
    node.size = back.size + front.size + 1
    if node.size == 3 and back.entity == front.entity and back.fill == front.fill:
        node.child, node.size, node.built = 0, 1, 1
        return child
    if node.built > node.size:
        node.built = node.size
    return 0


@helper
def _free(s: Record, pair: int) -> None:
    for index in range(pair, pair + 2):
        make_leaf(s.nodes[index], NOBODY, NOBODY, NOWHERE)
        s.nodes[index].parent = -1
    s.nodes[pair].built, s.free_node = s.free_node, pair


@helper
def summarize_above(s: Record, index: int) -> None:
    index = s.nodes[index].parent
    while index >= 0:
        node = s.nodes[index]
        absorbed = summarize(s.nodes, node)
        if absorbed:
            _free(s, absorbed)
        index = node.parent


@entry
def plant(solid: int, work: int, is_built: int) -> None:
    """Puts each graft's sprouts in place of its target. Unless `is_built`, they count as growth."""
    s, w = solid_at(solid), work_at(work)
    nodes, sprouts, stack = s.nodes, w.sprouts, w.numbers
    stack.used, room = 0, sprouts.used
    for i in range(w.grafts.used):
        room += nodes[w.grafts[i].target].size
    need(stack, 2 * room)
    need(nodes, sprouts.used)
    for i in range(sprouts.used - 1, -1, -1):
        if sprouts[i].child:
            summarize(sprouts, sprouts[i])
    for i in range(w.grafts.used):
        graft = w.grafts[i]
        append(stack, nodes[graft.target].child)
        while stack.used:
            pair = pop(stack)
            if pair:
                append(stack, nodes[pair].child)
                append(stack, nodes[pair + 1].child)
                _free(s, pair)
        sprouts[graft.root].parent = nodes[graft.target].parent
        nodes[graft.target] = sprouts[graft.root]
        append(stack, graft.target)
        while stack.used:
            index = pop(stack)
            node = nodes[index]
            node.built = node.size if is_built else 1
            if not node.child:
                continue
            pair = s.free_node
            if pair:
                s.free_node = nodes[pair].built
            else:
                pair = take(nodes, 2)
            for side in range(2):
                nodes[pair + side] = sprouts[node.child + side]
                nodes[pair + side].parent = index
                append(stack, pair + side)
            node.child = pair
    for i in range(w.grafts.used):
        summarize_above(s, w.grafts[i].target)
