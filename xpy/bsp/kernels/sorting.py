"""Sends a face down a tree, which sorts it into pieces by what lies on each side of them."""

from xpy.bsp.kernels.layout import CAP, NOBODY
from xpy.bsp.kernels.polygons import ACROSS, BACK, ON, box_of, copied, divide, span
from xpy.bsp.kernels.records import Pool, Record, helper, pop, push
from xpy.bsp.kernels.vectors import Box, centre, facing, height, padded, radius, touch

# Which sides of the piece are still sought; or that a step only closes a division.
_BOTH, _BEHIND, _AHEAD, _CLOSE = range(4)


def rule(*, outside: int, along: int, against: int, inside: int) -> int:
    """What becomes of a piece that is outside a solid, on its surface either way, or inside it."""
    return outside | along << 4 | against << 8 | inside << 12


@helper
def alike(one: Record, other: Record) -> bool:
    is_alike: bool = one.kind == other.kind and one.entity == other.entity
    return is_alike and one.fill == other.fill


@helper
def is_beyond(nodes: Pool, points: Pool, face: Record, slack: float) -> bool:
    """Whether one of the planes around the whole solid has the face clear outside it."""
    node = nodes[0]
    if not touch(node.box, padded(face.box, slack)):
        return True
    while node.child and nodes[node.child + 1].entity == NOBODY:
        if span(points, face.start, face.count, node.plane)[0] > slack:
            return True
        node = nodes[node.child]
    return False


@helper
def node_around(nodes: Pool, box: Box) -> int:
    """The lowest node whose region holds all of a box."""
    index = 0
    while nodes[index].child:
        above = height(nodes[index].plane, centre(box))
        if abs(above) <= radius(box, nodes[index].plane):
            break
        index = nodes[index].child + (above > 0)
    return index


@helper
def sort_face(w: Record, nodes: Pool, top: int, points: Pool, face: Record, verdicts: int) -> int:
    """Adds a face's pieces to `w.pieces`, and says where its whole outline is in `w.points`.

    It starts at the node `top`. A division whose halves come to the same end is undone.
    """
    steps, pieces = w.steps, w.pieces
    base, whole = steps.used, copied(points, face.start, face.count, w.points)
    index, start, count, sought, other = top, whole, face.count, _BOTH, 0
    box = padded(face.box, w.snap)
    while True:
        node = nodes[index]
        is_near = touch(node.box, box)
        if is_near and node.child:
            above = height(node.plane, centre(box))
            if abs(above) > radius(box, node.plane):
                index = node.child + (above > 0)
                continue
            side, first, back, front = divide(w, start, count, face.plane, node.plane)
            if side == ACROSS:
                step = push(steps)
                step.mark, step.start, step.count, step.first = _CLOSE, start, count, pieces.used
                step.top = first
                step = push(steps)
                step.node, step.start, step.count = node.child + 1, first + back, front
                step.mark, step.other = sought, other
                start, count, side = first, back, BACK
                box = padded(box_of(w.points, start, count), w.snap)
            elif side == ON:
                side = int((facing(face.plane, node.plane) > 0) == (sought == _AHEAD))
                if sought == _BOTH:
                    sought, other = _BEHIND, node.child + 1 - side
            index = node.child + side
            continue
        ahead = index if is_near else -1
        if sought == _BEHIND:
            index, other, sought = other, ahead, _AHEAD
            continue
        behind = other if sought == _AHEAD else ahead
        kind = verdicts >> 4 * (behind >= 0) + 8 * (ahead >= 0) & 15
        piece = push(pieces)
        piece.start, piece.count, piece.kind = start, count, kind
        piece.entity = piece.fill = NOBODY
        if kind >= CAP:
            node = nodes[behind if behind >= 0 else ahead]
            piece.entity, piece.fill = node.entity, node.fill
        while True:
            if steps.used == base:
                return whole
            step = pop(steps)
            if step.mark != _CLOSE:
                break
            piece = pieces[step.first]
            if pieces.used == step.first + 2 and alike(piece, pieces[step.first + 1]):
                piece.start, piece.count = step.start, step.count
                pieces.used, w.points.used = step.first + 1, step.top
        index, start, count, sought, other = (
            step.node,
            step.start,
            step.count,
            step.mark,
            step.other,
        )
        box = padded(box_of(w.points, start, count), w.snap)
