"""A device's numbers as a checked pose in room axes.

Plain floats, because numpy costs far more than the sums do on one pose at a time.
"""

import math
from collections.abc import Sequence

from xpy.devices.driver import Pose, Sensor

INCH = 0.0254
IDENTITY = (1.0, 0.0, 0.0, 0.0)

_FARTHEST_METRES = 10_000.0
# Wide enough for numbers that were rounded to two places; noise seldom comes so near.
_SLACK = 0.02


def to_room(x: float, y: float, z: float, up: str) -> tuple[float, float, float]:
    """From right-handed axes with `up` as "z", "y", or "-z" (X forward, Y right, Z down)."""
    return (x, y, z) if up == "z" else (x, -z, y) if up == "y" else (y, x, -z)


def checked(
    sensor: Sensor, position: Sequence[float], turn: Sequence[float], up: str, metres: float = 1
) -> Pose | None:
    """None for what no tracker would say. Every comparison is one that NaN fails."""
    x, y, z = position
    x, y, z = x * metres, y * metres, z * metres
    length = math.hypot(*turn)
    if not (abs(x) + abs(y) + abs(z) < _FARTHEST_METRES and abs(length - 1) < _SLACK):
        return None
    w, i, j, k = turn
    if up == "z":
        return Pose(sensor, (x, y, z), (w / length, i / length, j / length, k / length))
    axis = to_room(i / length, j / length, k / length, up)
    return Pose(sensor, to_room(x, y, z, up), (w / length, *axis))


def from_rows(rows: Sequence[float]) -> tuple[float, ...]:
    """The quaternion of a matrix, row by row; empty if that is no rotation."""
    a, b, c, d, e, f, g, h, i = rows
    across = math.hypot(b * f - c * e - g, c * d - a * f - h, a * e - b * d - i)
    lengths = abs(math.hypot(a, b, c) - 1) + abs(math.hypot(d, e, f) - 1)
    if not across + lengths + abs(a * d + b * e + c * f) < 2 * _SLACK:
        return ()
    # Each is the quaternion times one of its own parts; the largest is the most exact.
    if a + e + i > 0:
        turn = (1 + a + e + i, h - f, c - g, d - b)
    elif a >= e and a >= i:
        turn = (h - f, 1 + a - e - i, b + d, c + g)
    elif e >= i:
        turn = (c - g, b + d, 1 - a + e - i, f + h)
    else:
        turn = (d - b, c + g, f + h, 1 - a - e + i)
    length = math.copysign(math.hypot(*turn), turn[0])
    return (turn[0] / length, turn[1] / length, turn[2] / length, turn[3] / length)


def from_angles(azimuth: float, elevation: float, roll: float) -> tuple[float, ...]:
    """The quaternion of Rz(azimuth) Ry(elevation) Rx(roll), in degrees; empty if out of range."""
    if not (abs(azimuth) <= 360 and abs(elevation) <= 90.1 and abs(roll) <= 360):
        return ()
    z, y, x = (math.radians(angle / 2) for angle in (azimuth, elevation, roll))
    cz, cy, cx = math.cos(z), math.cos(y), math.cos(x)
    sz, sy, sx = math.sin(z), math.sin(y), math.sin(x)
    return (
        cz * cy * cx + sz * sy * sx,
        cz * cy * sx - sz * sy * cx,
        cz * sy * cx + sz * cy * sx,
        sz * cy * cx - cz * sy * sx,
    )


def stick(value: float) -> float:
    return max(-1.0, min(value, 1.0)) if math.isfinite(value) else 0.0
