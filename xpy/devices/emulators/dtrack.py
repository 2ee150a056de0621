"""An ART DTrack controller in a Z-up room. The wand is a Flystick, and the rest are bodies."""

import math
from collections.abc import Iterable

from xpy.devices.emulators import measuring
from xpy.devices.emulators.base import Emulator, roles_of, within
from xpy.devices.emulators.sources import ROLES, Source

_WAND = ROLES.index("wand")


class DTrack(Emulator):
    transport, port = "udp", 5000

    def __init__(self, source: Source, sensors: int = 4, rate: float = 60.0) -> None:
        super().__init__(source)
        within("sensors", sensors, 1, 256)
        within("rate", rate, 1, 2000)
        self._bodies = [sensor for sensor in range(sensors) if sensor != _WAND]
        self._has_wand, self._period, self._frame = sensors > _WAND, 1 / rate, 0
        self.due = 0

    def roles(self) -> dict[str, int | str]:
        sensors: list[int | str] = list(range(len(self._bodies)))
        sensors[_WAND:_WAND] = ["flystick0"] * self._has_wand
        return roles_of(sensors)

    def tick(self, now: float) -> bytes:
        self.schedule(now, self._period)
        self._frame += 1
        bodies = (f"[{n} 1.000]{self._pose(each, now)}" for n, each in enumerate(self._bodies))
        lines = [
            f"fr {self._frame}",
            f"ts {now % 86400:.6f}",
            f"6dcal {len(self._bodies)}",
            f"6d {len(self._bodies)} {' '.join(bodies)}",
        ]
        if self._has_wand:
            inputs = f"{self.source.buttons(now) & 63} {_numbers(self.source.axes(now), 2)}"
            lines.append(f"6df2 1 1 [0 1.000 6 2]{self._pose(_WAND, now)}[{inputs}]")
        return "".join(line + "\r\n" for line in lines).encode()

    def _pose(self, sensor: int, now: float) -> str:
        pose = self.source.pose(sensor, now)
        a, b, c, _, _, f, _, _, i = rows = measuring.rows(pose)
        place = _numbers((1000 * part for part in pose.position), 3)
        if sensor != _WAND:
            turns = (math.atan2(-f, i), math.atan2(c, math.hypot(a, b)), math.atan2(-b, a))
            place += " " + _numbers(map(math.degrees, turns), 4)
        return f"[{place}][{_numbers(rows[0::3] + rows[1::3] + rows[2::3], 6)}]"


def _numbers(values: Iterable[float], decimals: int) -> str:
    return " ".join(f"{value:.{decimals}f}" for value in values)
