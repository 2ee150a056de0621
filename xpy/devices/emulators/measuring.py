"""A pose in the room, as a tracker would measure it."""

import math
from collections.abc import Sequence

from xpy.devices.emulators.sources import Pose

# Behind the visitor at chest height, so that they stay in its front hemisphere.
TRANSMITTER = (0.0, -1.0, 1.3)


def from_transmitter(pose: Pose, pole: Sequence[float]) -> Pose:
    """X forward, Y right and Z down. A place outside the hemisphere is taken for its opposite."""
    right, forward, up = (a - b for a, b in zip(pose.position, TRANSMITTER, strict=True))
    w, x, y, z = pose.quaternion
    sign = -1 if forward * pole[0] + right * pole[1] - up * pole[2] < 0 else 1
    return Pose((sign * forward, sign * right, -sign * up), (w, y, x, -z))


def rows(pose: Pose) -> tuple[float, ...]:
    w, x, y, z = pose.quaternion
    return (
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    )


def angles(pose: Pose) -> tuple[float, ...]:
    """Degrees of azimuth, elevation and roll."""
    a, b, _, d, e, _, g, h, i = rows(pose)
    level = math.hypot(a, d)
    azimuth, roll = (math.atan2(d, a), math.atan2(h, i)) if level > 1e-9 else (math.atan2(-b, e), 0)
    return tuple(map(math.degrees, (azimuth, math.atan2(-g, level), roll)))
