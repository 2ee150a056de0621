"""Points and planes as tuples, which numba keeps in registers.

A plane is (a, b, c, d) with a unit normal, and its front is where ax + by + cz + d is positive.
A light is (x, y, z, 1) at a place, or (x, y, z, 0) infinitely far along a unit direction.
"""

from math import sqrt
from typing import TypeAlias

from xpy.geometry.arrays import Array, Vector
from xpy.geometry.kernels import kernel

Four: TypeAlias = tuple[float, float, float, float]

# Nothing here allocates, and counting references to arrays would cost more than the arithmetic.
outer = kernel(_nrt=False, no_cfunc_wrapper=True, nogil=True)
# For what only other kernels call. It compiles sooner, and is cached as a part of them.
inner = kernel(
    _nrt=False, forceinline=True, no_cfunc_wrapper=True, no_cpython_wrapper=True, cache=False
)


@inner
def point_at(table: Array, row: int) -> Vector:
    return table[row, 0], table[row, 1], table[row, 2]


@inner
def plane_at(table: Array, row: int) -> Four:
    return table[row, 0], table[row, 1], table[row, 2], table[row, 3]


@inner
def put(table: Array, row: int, point: Vector, last: float) -> None:
    table[row, 0], table[row, 1], table[row, 2] = point
    table[row, 3] = last


@inner
def along(start: Vector, way: Vector, times: float) -> Vector:
    return start[0] + way[0] * times, start[1] + way[1] * times, start[2] + way[2] * times


@inner
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner
def height(plane: Four, point: Vector) -> float:
    return plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] + plane[3]


@inner
def toward(light: Four, point: Vector) -> Vector:
    near = light[3]
    return light[0] - point[0] * near, light[1] - point[1] * near, light[2] - point[2] * near


@inner
def plane_through(point: Vector, normal: Vector) -> Four:
    scale = 1 / sqrt(dot(normal, normal))
    return normal[0] * scale, normal[1] * scale, normal[2] * scale, -dot(normal, point) * scale


@inner
def flipped(plane: Four) -> Four:
    return -plane[0], -plane[1], -plane[2], -plane[3]
