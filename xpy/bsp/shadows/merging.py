"""Merges two trees: a cell of the result sees the lights that it sees in both.

The trees are walked together. A plane that misses the cell in hand is passed over, with all that
lies on its far side, so the result has no empty cells. A plane's part within a cell, its
sub-hyperplane, is found by clipping a vast square against the planes on the way from the root.
"""

from math import sqrt

from xpy.bsp.shadows.growing import NO_ROOM, TOO_HARD
from xpy.bsp.shadows.polygons import clip, span
from xpy.bsp.shadows.vectors import (
    Four,
    along,
    cross,
    dot,
    flipped,
    inner,
    outer,
    plane_at,
    point_at,
    put,
)
from xpy.geometry.arrays import Array

# The most corners that a sub-hyperplane may have. The table of corners has this many rows for each
# level of the tree, and four times as many to work in.
MOST_CORNERS = 64
WORKSPACE = 4 * MOST_CORNERS
BOX_SIDES = 6

_UNVISITED, _IN_FRONT, _BEHIND = range(3)
# The columns of a level: a node of each tree, the result's node, which tree gave its plane, how far
# its children have got, and the count of its sub-hyperplane's corners.
_A, _B, _NODE, _GIVER, _STAGE, _CORNERS = range(6)


@inner
def _section(
    plane: Four, walls: Array, count: int, radius: float, slack: float, corners: Array
) -> tuple[int, int]:
    """Where the part of a plane that is well inside the walls is written, and its corners."""
    normal = plane[0], plane[1], plane[2]
    u = cross(normal, (1.0, 0.0, 0.0) if abs(plane[0]) < 0.6 else (0.0, 1.0, 0.0))
    v = cross(normal, u)
    centre, half = along((0.0, 0.0, 0.0), normal, -plane[3]), 2 * radius / sqrt(dot(u, u))
    for corner in range(4):
        across, up = half if 1 <= corner <= 2 else -half, half if corner >= 2 else -half
        put(corners, corner, along(along(centre, u, across), v, up), 0.0)
    start, size = 0, 4
    # The latest walls are the closest, and leave the earlier ones little to cut.
    for index in range(count - 1, -1, -1):
        wall = walls[index, 0], walls[index, 1], walls[index, 2], walls[index, 3] - slack
        least, most = span(corners, start, size, wall)
        if most <= 0:
            return start, 0
        if least < 0:
            size = clip(corners, start, size, wall, 0.0, WORKSPACE // 2 - start)
            start = WORKSPACE // 2 - start
            if size > MOST_CORNERS:
                break
    return start, size


@inner
def _side_of_cell(
    plane: Four, wall: Four, corners: Array, start: int, count: int, slack: float
) -> int:
    """For a plane that misses the cell, judged by the cell's latest wall and that wall's face."""
    least, most = span(corners, start, count, plane)
    if max(most, -least) > 4 * slack:
        return int(most < -least)
    return int(plane[0] * wall[0] + plane[1] * wall[1] + plane[2] * wall[2] < 0)


@inner
def _goes_first(size: int, other: int) -> bool:
    """The larger tree's planes balance the result, but a tiny one may be a wall that hides all."""
    return size <= other if min(size, other) <= 8 else size >= other


@outer
def merge(
    planes_in: Array, children_in: Array, sizes: Array, second: int, lights: int, radius: float,
    slack: float, walls: Array, corners: Array, levels: Array, planes: Array, children: Array,
) -> tuple[int, int]:  # fmt: skip
    """Both trees are in one pair of arrays, with their roots at 0 and `second`.

    `lights` has a bit for each. `walls` begins with the sides of the box that holds all of space.
    Gives the root, which may be a leaf, and the count of nodes, NO_ROOM or TOO_HARD.
    """
    levels[0, _A], levels[0, _B], levels[0, _STAGE] = 0, second, _UNVISITED
    nodes = depth = result = 0
    while depth >= 0:
        level = levels[depth]
        if level[_STAGE] == _BEHIND:
            node = level[_NODE]
            children[node, 1] = result
            if result < 0 and children[node, 0] == result:
                nodes = node
            else:
                result = node
            depth -= 1
            continue
        if level[_STAGE] == _IN_FRONT:
            children[level[_NODE], 0] = result
        else:
            start = size = giver = 0
            while size == 0:
                a, b = level[_A], level[_B]
                result = (a if a < 0 else -1) & (b if b < 0 else -1)
                if (a < 0 and b < 0) or result & lights == 0:
                    break
                giver = _A if b < 0 or (a >= 0 and _goes_first(sizes[a], sizes[b])) else _B
                # First pass over the other's, which may shrink to a leaf.
                for tree in (1 - giver, giver):
                    if level[tree] < 0:
                        continue
                    plane = plane_at(planes_in, level[tree])
                    start, size = _section(plane, walls, BOX_SIDES + depth, radius, slack, corners)
                    if size == 0:
                        side = int(plane[3] < 0)
                        if depth:
                            side = _side_of_cell(
                                plane, plane_at(walls, BOX_SIDES + depth - 1), corners,
                                WORKSPACE + (depth - 1) * MOST_CORNERS,
                                levels[depth - 1, _CORNERS], slack,
                            )  # fmt: skip
                        level[tree] = children_in[level[tree], side]
                        break
            if size == 0:
                depth -= 1
                continue
            if size > MOST_CORNERS or depth + 2 > len(levels):
                return 0, TOO_HARD
            if nodes == len(planes):
                return 0, NO_ROOM
            for corner in range(size):
                row = WORKSPACE + depth * MOST_CORNERS + corner
                put(corners, row, point_at(corners, start + corner), 0.0)
            put(planes, nodes, point_at(planes_in, level[giver]), planes_in[level[giver], 3])
            level[_NODE], level[_GIVER], level[_CORNERS] = nodes, giver, size
            nodes += 1
        side, plane = level[_STAGE], plane_at(planes, level[_NODE])
        level[_STAGE] += 1
        plane = flipped(plane) if side else plane
        put(walls, BOX_SIDES + depth, (plane[0], plane[1], plane[2]), plane[3])
        depth += 1
        levels[depth, _A], levels[depth, _B] = level[_A], level[_B]
        levels[depth, level[_GIVER]] = children_in[level[level[_GIVER]], side]
        levels[depth, _STAGE] = _UNVISITED
    return result, nodes


@outer
def find_sizes(children: Array, sizes: Array) -> None:
    for node in range(len(children) - 1, -1, -1):
        sizes[node] = 1
        for side in range(2):
            if children[node, side] >= 0:
                sizes[node] += sizes[children[node, side]]
