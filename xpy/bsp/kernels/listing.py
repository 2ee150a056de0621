"""Hands faces to Python, as triangles."""

from xpy.bsp.kernels.records import (
    Pool,
    Record,
    entry,
    helper,
    push,
    solid_at,
    work_at,
)
from xpy.bsp.kernels.surface import gather
from xpy.bsp.kernels.vectors import SAME, Vector, normal


@helper
def add_triangle(w: Record, a: Vector, b: Vector, c: Vector, face: Record, index: int) -> None:
    triangle = push(w.triangles)
    triangle.a, triangle.b, triangle.c, triangle.normal = a, b, c, normal(face.plane)
    triangle.look, triangle.entity = face.look, face.entity
    triangle.face, triangle.flags = index, face.flags


@helper
def fan(w: Record, points: Pool, face: Record, index: int) -> None:
    for i in range(face.start + 2, face.start + face.count):
        add_triangle(w, points[face.start], points[i - 1], points[i], face, index)


@entry
def list_near(
    solid: int, work: int, x: float, y: float, z: float, far_x: float, far_y: float, far_z: float
) -> None:
    s, w = solid_at(solid), work_at(work)
    w.found.used = w.numbers.used = w.triangles.used = 0
    box = x, y, z, far_x, far_y, far_z
    gather(s, w, box, SAME, box)
    for i in range(w.found.used):
        fan(w, s.points, s.faces[w.found[i]], w.found[i])
