"""What moves an emulator: a person in the room, as a function of time."""

import math
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from xpy.motion.motion import Motion

# What the first sensors are worn on. Any others are spread among the same places.
ROLES = ("head", "wand", "left_hand", "body")
PATTERNS = ("sway", "wave", "circle", "still")

_PLACES = ((0.0, 0.0, 1.65), (0.25, 0.3, 1.15), (-0.25, 0.3, 1.15), (0.0, 0.0, 1.0))


class Pose(NamedTuple):
    """Metres and room axes: X right, Y forward, Z up."""

    position: tuple[float, float, float]
    quaternion: tuple[float, float, float, float]
    """(w, x, y, z), of unit length."""


class Source:
    """A person standing at the origin. Subclasses move them."""

    motion: "Motion | None" = None
    """The capture that it plays, for a device that measures joints rather than places."""

    def pose(self, sensor: int, now: float) -> Pose:
        """Sensors count from 0, in the order of ROLES."""
        x, y, z = _PLACES[sensor % len(ROLES)]
        return Pose((x, y, z - 0.1 * (sensor // len(ROLES) % 8)), (1.0, 0.0, 0.0, 0.0))

    def buttons(self, now: float) -> int:
        """A bit for each button that is down."""
        return 0

    def axes(self, now: float) -> tuple[float, float]:
        """The wand's stick: right and forward, from -1 to 1."""
        return (0.0, 0.0)


class Pattern(Source):
    """With `clicks`, each of four buttons is pressed in turn and the stick goes round."""

    def __init__(self, name: str = "sway", clicks: bool = False) -> None:
        if name not in PATTERNS:
            raise ValueError(f'there is no pattern "{name}"; there are {", ".join(PATTERNS)}')
        self.name, self.clicks = name, clicks

    def pose(self, sensor: int, now: float) -> Pose:
        rest = super().pose(sensor, now)
        if self.name == "still":
            return rest
        x, y, z = rest.position
        if self.name == "circle":
            # A walk round a circle of half a metre that passes through the origin.
            heading, pitch = now * math.tau / 8, 0.0
            cosine, sine = math.cos(heading), math.sin(heading)
            x, y = (x + 0.5) * cosine - y * sine - 0.5, (x + 0.5) * sine + y * cosine
        else:
            phase = now * math.tau / 4
            heading, pitch = 0.35 * math.sin(phase), 0.15 * math.sin(2 * phase)
            x, y = x + 0.15 * math.sin(phase), y + 0.05 * math.sin(2 * phase)
            if self.name == "wave" and sensor % len(ROLES) in (1, 2):
                z += 0.3 * (1 - math.cos(4 * phase))
        cz, sz, cx, sx = (f(a / 2) for a in (heading, pitch) for f in (math.cos, math.sin))
        return Pose((x, y, z), (cz * cx, cz * sx, sz * sx, sz * cx))

    def buttons(self, now: float) -> int:
        return 1 << int(now / 2) % 4 if self.clicks and now % 2 >= 1.5 else 0

    def axes(self, now: float) -> tuple[float, float]:
        return (0.5 * math.sin(now), 0.5 * math.cos(now)) if self.clicks else (0.0, 0.0)
