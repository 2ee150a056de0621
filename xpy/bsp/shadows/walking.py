"""Takes points and faces down a tree."""

from xpy.bsp.shadows.polygons import clip, span
from xpy.bsp.shadows.vectors import flipped, height, inner, outer, plane_at, point_at, put
from xpy.geometry.arrays import Array

# The columns of a visit by a polygon to a node.
_NODE, _START, _COUNT, _FIRST_RESULT, _FIRST_CORNER = range(5)
_MIXED = 0


@outer
def find_leaves(planes: Array, children: Array, points: Array, leaves: Array) -> None:
    for index in range(len(points)):
        point, node = point_at(points, index), 0
        while node >= 0:
            node = children[node, int(height(plane_at(planes, node), point) < 0)]
        leaves[index] = node


@outer
def find_depths(children: Array, depths: Array) -> None:
    """Every node comes after its parent."""
    for node in range(len(children)):
        for side in range(2):
            if children[node, side] >= 0:
                depths[children[node, side]] = depths[node] + 1


@outer
def split_faces(
    planes: Array, children: Array, triangles: Array, slack: float, corners: Array, visits: Array,
    fragments: Array, labels: Array,
) -> int:  # fmt: skip
    """Writes triangles, each labelled with its face and its leaf. Counts them; -1 for no room.

    A polygon that is cut stays on the stack under its halves, and takes their place again if all
    that came of them sees the same lights.
    """
    found = 0
    for face in range(len(triangles)):
        for corner in range(3):
            put(corners, corner, point_at(triangles[face], corner), 0.0)
        visits[0, _NODE], visits[0, _START], visits[0, _COUNT] = 0, 0, 3
        visits[0, _FIRST_RESULT], visits[0, _FIRST_CORNER] = -1, 3
        waiting = 1
        while waiting:
            node, start, count, first, free = visits[waiting - 1]
            if first >= 0:
                node = _common_leaf(labels, first, found)
                found = found if node == _MIXED else first
            else:
                node = _descend(planes, children, node, corners, start, count, slack)
            if first >= 0 or node < 0:
                waiting -= 1
                if node < 0:
                    if found + count > len(labels):
                        return -1
                    found = _fan(corners, start, count, face, node, fragments, labels, found)
                continue
            if waiting + 2 > len(visits) or free + 4 * count > len(corners):
                return -1
            visits[waiting - 1, _FIRST_RESULT] = found
            for side in range(2):
                plane = flipped(plane_at(planes, node)) if side else plane_at(planes, node)
                half = visits[waiting + side]
                half[_NODE], half[_START], half[_FIRST_RESULT] = children[node, side], free, -1
                half[_COUNT] = clip(corners, start, count, plane, slack, free)
                free += half[_COUNT]
            visits[waiting, _FIRST_CORNER] = visits[waiting + 1, _FIRST_CORNER] = free
            waiting += 2
    return found


@inner
def _descend(
    planes: Array, children: Array, node: int, corners: Array, start: int, count: int, slack: float
) -> int:
    """The leaf that a polygon lies in, or the first node that cuts it."""
    while node >= 0:
        least, most = span(corners, start, count, plane_at(planes, node))
        if least < -slack and most > slack:
            break
        node = children[node, int(least + most < 0)]
    return node


@inner
def _common_leaf(labels: Array, first: int, end: int) -> int:
    for index in range(first + 1, end):
        if labels[index, 1] != labels[first, 1]:
            return _MIXED
    return int(labels[first, 1])


@inner
def _fan(
    corners: Array, start: int, count: int, face: int, leaf: int, fragments: Array, labels: Array,
    found: int,
) -> int:  # fmt: skip
    for corner in range(start + 1, start + count - 1):
        for axis in range(3):
            fragments[found, 0, axis] = corners[start, axis]
            fragments[found, 1, axis] = corners[corner, axis]
            fragments[found, 2, axis] = corners[corner + 1, axis]
        labels[found, 0], labels[found, 1] = face, leaf
        found += 1
    return found
