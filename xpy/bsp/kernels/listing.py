"""Hands faces to Python, as triangles."""

from xpy.bsp.kernels.records import (
    Pool,
    Record,
    append,
    entry,
    helper,
    pop,
    push,
    solid_at,
    work_at,
)
from xpy.bsp.kernels.surface import gather
from xpy.bsp.kernels.vectors import SAME, normal


@helper
def fan(w: Record, points: Pool, face: Record, index: int) -> None:
    for i in range(face.start + 2, face.start + face.count):
        triangle = push(w.triangles)
        triangle.a, triangle.b, triangle.c = points[face.start], points[i - 1], points[i]
        triangle.normal, triangle.face, triangle.flags = normal(face.plane), index, face.flags
        triangle.look, triangle.entity = face.look, face.entity


@entry
def list_near(
    solid: int, work: int, x: float, y: float, z: float, far_x: float, far_y: float, far_z: float
) -> int:
    s, w = solid_at(solid), work_at(work)
    w.found.used = w.numbers.used = w.triangles.used = 0
    box = x, y, z, far_x, far_y, far_z
    wide = x - 1.0, y - 1.0, z - 1.0, far_x + 1.0, far_y + 1.0, far_z + 1.0
    gather(s, w, box, SAME, wide)
    for i in range(w.found.used):
        fan(w, s.points, s.faces[w.found[i]], w.found[i])
    return w.triangles.used  # type: ignore[no-any-return]


@entry
def list_tiles(solid: int, work: int) -> int:
    """The triangles of the tiles in `w.found`."""
    s, w = solid_at(solid), work_at(work)
    w.numbers.used = w.triangles.used = 0
    for i in range(w.found.used):
        append(w.numbers, s.tiles[w.found[i]].bucket)
        while w.numbers.used:
            bucket = s.buckets[pop(w.numbers)]
            if bucket.child:
                append(w.numbers, bucket.child + 1)
                append(w.numbers, bucket.child)
            index = bucket.first
            while index >= 0:
                fan(w, s.points, s.faces[index], index)
                index = s.faces[index].next
    return w.triangles.used  # type: ignore[no-any-return]
