"""Finds the few triangles that mending a tree needs: those in the cells that a change touches."""

from xpy.bsp.shadows.growing import DARK, is_followed
from xpy.bsp.shadows.polygons import span
from xpy.bsp.shadows.vectors import outer, plane_at
from xpy.geometry.arrays import Array


@outer
def sift(
    planes: Array, children: Array, triangles: Array, is_marking: bool, marks: Array, stack: Array,
    kept: Array,
) -> None:  # fmt: skip
    """First marks each side of a node that the changed triangles enter, then keeps those that do.

    Triangles go down whole, which errs on the side of keeping them.
    """
    for index in range(len(triangles)):
        triangle, node, end, depth, waiting = triangles[index], 0, len(planes), 0, 0
        is_kept = False
        while not is_kept:
            plane, back = plane_at(planes, node), children[node, 1]
            least, most = span(triangle, 0, 3, plane)
            slack = 1e-6 * (1 + abs(plane[3]))
            # It may be a part of this face, without which the face would seem to be gone.
            is_kept = back == DARK and least < slack and most > -slack and not is_marking
            between = back if back >= 0 else end
            for side in range(1 if back == DARK else 2):
                if (least < slack if side else most > -slack) and (is_marking or marks[node, side]):
                    marks[node, side] = True
                    first, last = (between, end) if side else (node + 1, between)
                    if is_followed(last - first, depth + 1):
                        stack[waiting, 0], stack[waiting, 1] = first, last
                        stack[waiting, 2] = depth + 1
                        waiting += 1
                    elif not is_marking:
                        is_kept = True
            if not waiting:
                break
            waiting -= 1
            node, end, depth = stack[waiting, 0], stack[waiting, 1], stack[waiting, 2]
        kept[index] = is_kept
