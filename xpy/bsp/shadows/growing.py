"""Grows the tree of one light's shadow volumes, from the top down.

Where a cell holds many pieces of faces, a free plane through the light halves them. Where it holds
few, or one that hides many, the piece in front gives its shadow volume: a plane through each edge,
and then its own. What lies behind that is dropped, so hidden faces cost no nodes.

Nodes are in preorder, front first. A face's plane has DARK behind it, and no other plane has.
"""

from math import sqrt

from xpy.bsp.shadows.choosing import (
    best_border,
    count_hidden,
    foremost,
    free_plane,
    take_samples,
)
from xpy.bsp.shadows.patches import edge_plane, face_plane, gather
from xpy.bsp.shadows.polygons import SPENT, clip, span, spend_edges
from xpy.bsp.shadows.vectors import (
    Four,
    cross,
    dot,
    flipped,
    inner,
    minus,
    outer,
    plane_at,
    point_at,
    put,
    toward,
)
from xpy.geometry.arrays import Array

LIT, DARK = -1, -2
NO_ROOM, TOO_HARD, NEEDS_ALL = -1, -2, -3

# A free plane cuts all that it meets, where an edge's plane runs between neighbours. So it is used
# only on more than a few pieces, and if they lie more than about one deep on each side.
_FEW, _SHALLOW = 96, 1.0
# An old tree is followed no further than this, so that mending cannot make it ever deeper.
DEEPEST_GUIDE = 28
SMALLEST_GUIDE = 48
# What a task must do next, when it is not to finish the volume of some face.
_ANYTHING, _NO_FREE_PLANE, _FREE_PLANE = -1, -2, -3
# The columns of a task. Its pieces run from _LOW to _HIGH.
_LOW, _HIGH, _USED, _SLOT, _DEPTH, _AIM, _GUIDE, _GUIDE_END = range(8)


@outer
def sow(
    triangles: Array, light: Four, beam: Four, reach: float, corners: Array, faces: int
) -> tuple[int, float]:
    """Adds those that could cast to `faces` others. Gives the count, and how far out they reach.

    `beam` is the axis of a cone from the light, and the cosine of its half angle.
    """
    axis, sine = (beam[0], beam[1], beam[2]), sqrt(1 - beam[3] ** 2)
    largest = 0.0
    for index in range(len(triangles)):
        triangle = triangles[index]
        a, b, c = point_at(triangle, 0), point_at(triangle, 1), point_at(triangle, 2)
        ab, ac, way = minus(b, a), minus(c, a), toward(light, a)
        normal, far = cross(ab, ac), dot(way, way)
        facing = dot(normal, way)
        # This is also false for a triangle with no area, or with corners that are not numbers.
        if not facing * facing > 1e-14 * dot(normal, normal) * far:
            continue
        if light[3]:
            size, ahead = sqrt(max(dot(ab, ab), dot(ac, ac))), -dot(way, axis)
            aside = sqrt(max(far - ahead * ahead, 0.0))
            if far > (reach + size) ** 2 or (beam[3] > 0 and aside * beam[3] - ahead * sine > size):
                continue
        row = 3 * faces
        put(corners, row, a, float(row))
        put(corners, row + 1, b if facing > 0 else c, row + 1.0)
        put(corners, row + 2, c if facing > 0 else b, row + 2.0)
        faces, largest = faces + 1, max(largest, dot(a, a), dot(b, b), dot(c, c))
    return faces, sqrt(largest)


@inner
def is_followed(size: int, depth: int) -> bool:
    """Whether mending keeps the top plane of an old branch."""
    return size >= SMALLEST_GUIDE and depth < DEEPEST_GUIDE


@inner
def _set(pieces: Array, piece: int, start: int, count: int, face: int) -> None:
    pieces[piece, 0], pieces[piece, 1], pieces[piece, 2] = start, count, face


@inner
def _divide(
    corners: Array, pieces: Array, low: int, high: int, used: int, plane: Four, slack: float,
    is_face: bool,
) -> tuple[int, int, int]:  # fmt: skip
    """Leaves the back's pieces and then the front's, each in the order that they had.

    Gives where each ends, and the corners now used; or NO_ROOM for those.
    """
    back, front = low, high
    if 2 * high - low > len(pieces):
        return low, low, NO_ROOM
    for piece in range(low, high):
        start, count, face = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
        least, most = span(corners, start, count, plane)
        if most > slack and least < -slack:
            if used + 4 * count > len(corners):
                return low, low, NO_ROOM
            kept = clip(corners, start, count, plane, slack, used)
            _set(pieces, front, used, kept, face)
            front, used = front + 1, used + kept
            if not is_face:
                kept = clip(corners, start, count, flipped(plane), slack, used)
                _set(pieces, back, used, kept, face)
                back, used = back + 1, used + kept
        elif most > slack or (least < -slack and not is_face):
            if least <= slack and most >= -slack:
                spend_edges(corners, start, count, plane, slack)
            ahead = most > slack
            _set(pieces, front if ahead else back, start, count, face)
            front, back = front + ahead, back + (not ahead)
    for piece in range(high, front):
        _set(pieces, back + piece - high, pieces[piece, 0], pieces[piece, 1], pieces[piece, 2])
    return back, back + front - high, used


@inner
def _choose(
    corners: Array, pieces: Array, low: int, high: int, aim: int, light: Four, samples: Array,
    taken: int,
) -> tuple[Four, int]:  # fmt: skip
    """A face whose volume to add, with its plane; or a free plane, with the aim beyond it."""
    may_be_free = high - low > _FEW and aim != _NO_FREE_PLANE
    free, deep = (0.0, 0.0, 0.0, 0.0), 0.0
    if may_be_free:
        free, deep = free_plane(corners, pieces, samples, taken, light)
        if deep > _SHALLOW and aim == _FREE_PLANE:
            return free, _ANYTHING
    piece = foremost(corners, pieces, low, high, (low + high) // 2, light)
    if deep > _SHALLOW:
        hidden = count_hidden(corners, pieces, piece, samples, taken, light)
        if 6 * hidden < taken:
            return free, _FREE_PLANE if hidden <= 1 and high - low > 4 * _FEW else _ANYTHING
    return face_plane(corners, pieces[piece, 2]), pieces[piece, 2]


@outer
def grow(
    corners: Array, pieces: Array, tasks: Array, samples: Array, patch: Array, planes: Array,
    children: Array, old_planes: Array, old_children: Array, ghosts: int, faces: int, light: Four,
    slack: float, patience: int, is_sifted: bool,
) -> int:  # fmt: skip
    """Gives the count of nodes, NO_ROOM or TOO_HARD. `patience` is how many pieces it may sort.

    The first faces are ghosts, which cast nothing but mark where the old tree is out of date. Its
    upper planes are followed, and its branches that no ghost enters are copied. If the faces have
    been sifted and one of those planes turns out to be gone, it gives NEEDS_ALL.
    """
    for face in range(faces):
        _set(pieces, face, 3 * face, 3, face)
    nodes, waiting = 0, 1
    tasks[0, _LOW], tasks[0, _HIGH], tasks[0, _USED], tasks[0, _SLOT] = 0, faces, 3 * faces, -1
    tasks[0, _DEPTH], tasks[0, _AIM] = 0, _ANYTHING
    tasks[0, _GUIDE], tasks[0, _GUIDE_END] = 0, len(old_planes)
    while waiting:
        waiting -= 1
        low, high, used, slot, depth, aim, guide, guide_end = tasks[waiting]
        real = low
        while real < high and pieces[real, 2] < ghosts:
            real += 1
        copied = guide_end - guide if real == low else 0
        # A sifted cell may lack its faces only because the change lies in another part of it.
        if real == high and not (copied or (is_sifted and is_followed(guide_end - guide, depth))):
            continue
        if nodes + max(copied, 1) > len(planes):
            return NO_ROOM
        if slot >= 0:
            children[slot // 2, slot % 2] = nodes
        if copied:
            shift = nodes - guide
            for node in range(guide, guide_end):
                put(planes, node + shift, point_at(old_planes, node), old_planes[node, 3])
                for side in range(2):
                    child = old_children[node, side]
                    children[node + shift, side] = child if child < 0 else child + shift
            nodes += copied
            continue
        patience -= high - low
        if patience < 0 or depth + 2 > len(tasks):
            return TOO_HARD
        is_guided = is_followed(guide_end - guide, depth)
        plane, is_face, members, between = (0.0, 0.0, 0.0, 0.0), aim >= 0, 0, guide_end
        if is_guided:
            plane, is_face = plane_at(old_planes, guide), old_children[guide, 1] == DARK
        elif is_face:
            plane = face_plane(corners, aim)
        taken = take_samples(corners, pieces, real, high, samples)
        must_choose, border = not (is_guided or is_face), -1
        while must_choose or is_face:
            if must_choose:
                plane, aim = _choose(corners, pieces, real, high, aim, light, samples, taken)
                is_guided, is_face = False, aim >= 0
                if not is_face:
                    break
            members = gather(corners, pieces, real, high, plane, patch)
            border = best_border(corners, pieces, patch, members, samples, taken, light)
            # The face may be gone from this cell, or may no longer fill it as it did.
            if members and not (is_guided and border >= 0):
                break
            if must_choose:
                return TOO_HARD
            if is_guided and is_sifted:
                return NEEDS_ALL
            must_choose = True
        if is_face and border >= 0:
            plane, is_face = edge_plane(corners, border, light), False
            corners[border, 3] = SPENT
        elif is_face:
            aim = _ANYTHING
            for member in range(members):
                pieces[patch[member], 1] = 0
        if is_guided:
            between = old_children[guide, 1] if old_children[guide, 1] >= 0 else guide_end
            guide += 1
        else:
            low, guide = real, guide_end
        # An edge's plane faces the same way whichever face gave it, so ties fall alike in any tree.
        turned = not is_face and plane[0] * 0.5471 + plane[1] * 0.3183 + plane[2] * 0.7742 < 0
        plane = flipped(plane) if turned else plane
        back, front, used = _divide(corners, pieces, low, high, used, plane, slack, is_face)
        if used == NO_ROOM:
            return NO_ROOM
        put(planes, nodes, (plane[0], plane[1], plane[2]), plane[3])
        children[nodes, 0], children[nodes, 1] = LIT, DARK if is_face else LIT
        for side in (1, 0):
            task = tasks[waiting]
            task[_LOW], task[_HIGH] = (low, back) if side else (back, front)
            task[_GUIDE], task[_GUIDE_END] = (between, guide_end) if side else (guide, between)
            task[_USED], task[_SLOT], task[_DEPTH] = used, 2 * nodes + side, depth + 1
            task[_AIM] = _ANYTHING if aim >= 0 and side != turned else aim
            if aim < 0:
                stuck = 10 * (task[_HIGH] - task[_LOW]) > 9 * (high - low) and not is_face
                task[_AIM] = _NO_FREE_PLANE if stuck and not is_guided else aim
            waiting += 1
        nodes += 1
    return nodes
