"""Works out the attributes at the corners of triangles, from their looks."""

from xpy.bsp.kernels.records import Record, entry, helper, need, push, work_at
from xpy.bsp.kernels.vectors import Vector, dot, length, minus, plus, times


@helper
def _channels(look: Record, away: Vector) -> tuple[Vector, Vector, Vector]:
    """The normal; u, v and red; green, blue and alpha."""
    v, s = look.value, look.slopes
    x, y, z = away
    return (
        plus(v[0:3], plus(plus(times(s[0:3], x), times(s[9:12], y)), times(s[18:21], z))),
        plus(v[3:6], plus(plus(times(s[3:6], x), times(s[12:15], y)), times(s[21:24], z))),
        plus(v[6:9], plus(plus(times(s[6:9], x), times(s[15:18], y)), times(s[24:27], z))),
    )


@entry
def paint(work: int) -> None:
    """Makes three of `w.painted` for each of `w.triangles`, whose look becomes its material."""
    w = work_at(work)
    w.painted.used = 0
    need(w.painted, 3 * w.triangles.used)
    for i in range(w.triangles.used):
        triangle = w.triangles[i]
        look, flat = w.table[triangle.look], triangle.normal
        middle = times(plus(plus(triangle.a, triangle.b), triangle.c), 1 / 3)
        # A face that a merge turned over keeps its look.
        sign = -1.0 if dot(_channels(look, minus(middle, look.origin))[0], flat) < 0 else 1.0
        x, y, z = abs(flat[0]), abs(flat[1]), abs(flat[2])
        for point in (triangle.a, triangle.b, triangle.c):
            normal, (u, v, red), (green, blue, alpha) = _channels(look, minus(point, look.origin))
            size, corner = length(normal), push(w.painted)
            corner.at, corner.normal = point, times(normal, sign / size) if size > 1e-6 else flat
            # Along the nearest axis. On walls, the top of the image is up.
            across = point[1] if x > y and x > z else point[0]
            up = point[1] if z >= x and z >= y else point[2]
            corner.uv = u + across * look.density, v - up * look.density
            corner.color = red, green, blue, alpha
        triangle.look = look.material
