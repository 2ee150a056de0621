"""One stride of an upright cylinder among walls and floors.

Walls are cut to the body's height and seen from above, which leaves a circle among line segments,
its fences. This is plain Python that numba can also compile, with the same results, so that a
scene of a few boxes never waits for a compiler.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

WALL, FLOOR = 1, 2

Faces: TypeAlias = Sequence[Sequence[float]]
"""Each row is a triangle's nine coordinates, then WALL, FLOOR or their sum."""
Fence: TypeAlias = tuple[float, float, float, float]
Place: TypeAlias = tuple[float, float, float]
Build: TypeAlias = tuple[float, float, float]
"""A body's radius, the height that it steps over, and its own height."""

# Shares of the radius.
_SKIN, _PACE, _SOLE = 1e-3, 0.5, 0.4
_PUSHES = 6


def stride(
    faces: Faces, feet: Place, way: Place, build: Build, relief: float, stick: float
) -> tuple[Place, float, int]:
    """Where the feet end, the height of the ground under them, and its face or -1.

    A body that begins in a wall is eased out by `relief`. It follows ground that drops by `stick`.
    """
    x, y, z = feet
    radius, step, height = build
    skin = radius * _SKIN
    paces = int(math.sqrt(way[0] ** 2 + way[1] ** 2) / (radius * _PACE)) + 1
    ground, face = _ground(faces, (x, y, z), build)
    z = ground if z - ground <= stick else z
    room = _headroom(faces, (x, y, z), build)
    for _ in range(paces):
        fitted = (radius, step, room - skin)
        x1, y1 = _pace(faces, (x, y, z), way[0] / paces, way[1] / paces, fitted, relief / paces)
        if x1 == x and y1 == y:
            break
        ground1, face1 = _ground(faces, (x1, y1, z), build)
        z1 = ground1 if z - ground1 <= stick else z
        room1 = _headroom(faces, (x1, y1, z1), build)
        if z1 > z and room1 < room - skin:
            break
        stick = stick if z1 == ground1 else 0.0
        x, y, z, ground, face, room = x1, y1, z1, ground1, face1, room1
    if way[2] > 0:
        ceiling = _ceiling(faces, x, y, z + step)
        return (x, y, max(min(z + way[2], ceiling - height - skin), z)), ground, face
    return (x, y, max(z + way[2], ground)), ground, face


def _pace(
    faces: Faces, feet: Place, dx: float, dy: float, build: Build, relief: float
) -> tuple[float, float]:
    x, y, _ = feet
    radius = build[0]
    fences = _fences(faces, feet, build, False)
    clear = _nearest(fences, x, y, radius)[0]
    if clear < radius * 0.6:
        x1, y1, clear1 = _push(fences, x, y, radius)
        if clear1 < radius * 0.6 or _crosses(fences, x, y, x1, y1):
            # A door has shut round it. Rather than trap it, let it out through the backs of faces.
            fences = _fences(faces, feet, build, True)
            clear = _nearest(fences, x, y, radius)[0]
    least = min(clear, radius * (1 - _SKIN))
    for wanted in (min(clear + relief, radius), clear):
        x1, y1, clear1 = _push(fences, x + dx, y + dy, wanted)
        if clear1 >= least * (1 - 1e-9) and not _crosses(fences, x, y, x1, y1):
            return x1, y1
    return x, y


def _push(fences: list[Fence], x: float, y: float, wanted: float) -> tuple[float, float, float]:
    """Taking the nearest fence each time slides it past the seams of a wall."""
    for _ in range(_PUSHES):
        clear, near_x, near_y = _nearest(fences, x, y, wanted)
        if clear >= wanted * (1 - 1e-9) or clear == 0:
            return x, y, clear
        x, y = near_x + (x - near_x) * wanted / clear, near_y + (y - near_y) * wanted / clear
    return x, y, _nearest(fences, x, y, wanted)[0]


def _nearest(fences: list[Fence], x: float, y: float, limit: float) -> tuple[float, float, float]:
    best, near_x, near_y = limit * limit, x, y
    for ax, ay, bx, by in fences:
        ex, ey = bx - ax, by - ay
        length = ex * ex + ey * ey
        share = min(max(((x - ax) * ex + (y - ay) * ey) / length, 0.0), 1.0) if length else 0.0
        px, py = ax + ex * share, ay + ey * share
        squared = (x - px) * (x - px) + (y - py) * (y - py)
        if squared < best:
            best, near_x, near_y = squared, px, py
    return math.sqrt(best), near_x, near_y


def _crosses(fences: list[Fence], x0: float, y0: float, x1: float, y1: float) -> bool:
    dx, dy = x1 - x0, y1 - y0
    for ax, ay, bx, by in fences:
        before = (bx - ax) * (y0 - ay) - (by - ay) * (x0 - ax)
        after = (bx - ax) * (y1 - ay) - (by - ay) * (x1 - ax)
        between = (dx * (ay - y0) - dy * (ax - x0)) * (dx * (by - y0) - dy * (bx - x0)) <= 0
        if before != 0 and before * after <= 0 and between:
            return True
    return False


def _fences(faces: Faces, feet: Place, build: Build, fronts_only: bool) -> list[Fence]:
    x, y, z = feet
    low, high, reach = z + build[1], z + build[2], 2.5 * build[0]
    fences = [(0.0, 0.0, 0.0, 0.0) for _ in range(0)]
    for face in faces:
        ax, ay, az, bx, by, bz, cx, cy, cz, kind = face
        if kind == FLOOR or max(az, bz, cz) <= low or min(az, bz, cz) >= high:
            continue
        if min(ax, bx, cx) > x + reach or max(ax, bx, cx) < x - reach:
            continue
        if min(ay, by, cy) > y + reach or max(ay, by, cy) < y - reach:
            continue
        a, b, c = (ax, ay, az), (bx, by, bz), (cx, cy, cz)
        if not (fronts_only and _is_behind(a, b, c, (x, y, (low + high) / 2))):
            _outline(fences, a, b, c, low, high)
    return fences


def _is_behind(a: Place, b: Place, c: Place, point: Place) -> bool:
    ux, uy, uz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    vx, vy, vz = c[0] - a[0], c[1] - a[1], c[2] - a[2]
    px, py, pz = point[0] - a[0], point[1] - a[1], point[2] - a[2]
    return px * (uy * vz - uz * vy) + py * (uz * vx - ux * vz) + pz * (ux * vy - uy * vx) < 0


def _outline(fences: list[Fence], a: Place, b: Place, c: Place, low: float, high: float) -> None:
    """Adds the sides of what lies of a triangle between two heights."""
    corners = [(0.0, 0.0) for _ in range(0)]
    for p, q in ((a, b), (b, c), (c, a)):
        if low <= p[2] <= high:
            corners.append((p[0], p[1]))
        for level in (low, high) if p[2] < q[2] else (high, low):
            if min(p[2], q[2]) < level < max(p[2], q[2]):
                share = (level - p[2]) / (q[2] - p[2])
                corners.append((p[0] + (q[0] - p[0]) * share, p[1] + (q[1] - p[1]) * share))
    for index in range(len(corners)):
        (x0, y0), (x1, y1) = corners[index - 1], corners[index]
        fences.append((x0, y0, x1, y1))


def _ground(faces: Faces, feet: Place, build: Build) -> tuple[float, int]:
    """Floors are stepped up on to; walls are only landed on."""
    x, y, z = feet
    radius, step, _ = build
    tops = z + radius * _SKIN, z + step * (1 + _SKIN)
    found = _highest(faces, x, y, tops)
    if found[0] < z - step:
        # A foot is wider than the gap between two planks.
        sole = radius * _SOLE
        for dx, dy in ((sole, 0.0), (-sole, 0.0), (0.0, sole), (0.0, -sole)):
            beside = _highest(faces, x + dx, y + dy, tops)
            if z - step <= beside[0] <= tops[0] and beside[0] > found[0]:
                found = beside
    return found


def _highest(faces: Faces, x: float, y: float, tops: tuple[float, float]) -> tuple[float, int]:
    best, found = -math.inf, -1
    for index in range(len(faces)):
        z = _height_at(faces[index], x, y)
        if best < z <= (tops[0] if faces[index][9] == WALL else tops[1]):
            best, found = z, index
    return best, found


def _headroom(faces: Faces, feet: Place, build: Build) -> float:
    return min(_ceiling(faces, feet[0], feet[1], feet[2] + build[1] * 1.01) - feet[2], build[2])


def _ceiling(faces: Faces, x: float, y: float, bottom: float) -> float:
    best = math.inf
    for face in faces:
        if face[9] != FLOOR:
            z = _height_at(face, x, y)
            if bottom < z < best:
                best = z
    return best


def _height_at(face: Sequence[float], x: float, y: float) -> float:
    """NaN where the triangle is not above or below that point."""
    ax, ay, az, bx, by, bz, cx, cy, cz, _ = face
    a = (bx - x) * (cy - y) - (by - y) * (cx - x)
    b = (cx - x) * (ay - y) - (cy - y) * (ax - x)
    c = (ax - x) * (by - y) - (ay - y) * (bx - x)
    area = a + b + c
    if abs(area) < 1e-12 or min(a * area, b * area, c * area) < -1e-9 * area * area:
        return math.nan
    return az + (b * (bz - az) + c * (cz - az)) / area
