"""Pieces of faces in a cell, and the patches that those in one plane make together.

A piece is a row of (first corner, count of corners, face). The corners of face f stay in rows 3f
to 3f + 2, anticlockwise as the light sees them, and an edge's label is the row at which it began.

An edge between two pieces of a patch bounds no shadow, so it needs no plane. A patch that has no
other edges left unspent fills its cell from side to side.
"""

from xpy.bsp.shadows.polygons import SPENT
from xpy.bsp.shadows.vectors import (
    Four,
    cross,
    height,
    inner,
    minus,
    plane_through,
    point_at,
    toward,
)
from xpy.geometry.arrays import Array, Vector

MOST_IN_PATCH = 16
# How far from a plane a corner may be, as a share of its coordinates. Meshes come in float32.
FLATNESS = 1e-7


@inner
def face_plane(corners: Array, face: int) -> Four:
    """The light is in front of it."""
    a = point_at(corners, 3 * face)
    b, c = point_at(corners, 3 * face + 1), point_at(corners, 3 * face + 2)
    return plane_through(a, cross(minus(b, a), minus(c, a)))


@inner
def _ends(corners: Array, corner: int) -> tuple[Vector, Vector]:
    first = int(corners[corner, 3])
    return point_at(corners, first), point_at(corners, first - 2 if first % 3 == 2 else first + 1)


@inner
def edge_plane(corners: Array, corner: int, light: Four) -> Four:
    """Through an edge and the light, with the face in front. Uncut corners keep it exact."""
    a, b = _ends(corners, corner)
    return plane_through(a, cross(toward(light, a), minus(b, a)))


@inner
def gather(corners: Array, pieces: Array, low: int, high: int, plane: Four, patch: Array) -> int:
    """Lists pieces that lie in a plane, as many as there is room for, and counts them."""
    count = 0
    for piece in range(low, high):
        for corner in range(pieces[piece, 0], pieces[piece, 0] + pieces[piece, 1]):
            x, y, z = point = point_at(corners, corner)
            if abs(height(plane, point)) > FLATNESS * (abs(x) + abs(y) + abs(z)) + 1e-14:
                break
        else:
            patch[count] = piece
            count += 1
            if count == len(patch):
                break
    return count


@inner
def is_border(corners: Array, pieces: Array, patch: Array, count: int, corner: int) -> bool:
    """Whether the edge from this corner is unspent, and has nothing of the patch across it."""
    if corners[corner, 3] == SPENT:
        return False
    a, b = _ends(corners, corner)
    for member in range(count):
        first = 3 * pieces[patch[member], 2]
        last = first + 2
        for other in range(first, first + 3):
            if point_at(corners, other) == a and point_at(corners, last) == b:
                return False
            last = other
    return True
