"""From a Monkey's readings to a posture: steadied, and measured from a rest pose."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from xpy.devices.drivers.monkey_profile import HIGHEST, Document, Profile, is_number
from xpy.geometry.rotations import about, to_euler
from xpy.motion.formats.writing import write_file
from xpy.motion.retarget import PARTS, POSTURE_CHANNELS

# Within this of either end of its travel, a sensor's steps are coarser.
COARSE = 100


class Steadier:
    """Holds a channel until it moves by more than `band`, and then follows it exactly.

    Nothing is averaged, so nothing lags. It follows for as long as the channel keeps its way.
    """

    def __init__(self, band: float) -> None:
        self.values: dict[int, float] = {}
        self._band = band
        self._ways: dict[int, float] = {}

    def take(self, readings: Mapping[int, float]) -> bool:
        """Whether any value has changed."""
        has_changed = False
        for channel, reading in readings.items():
            held = self.values.get(channel)
            step = 0 if held is None else reading - held
            band = self._band * (1 if COARSE <= reading <= HIGHEST - COARSE else 2)
            way = self._ways.pop(channel, 0)
            if held is None or abs(step) > band or step * way > 0:
                self.values[channel], self._ways[channel], has_changed = reading, step, True
        return has_changed


def posture(
    profile: Profile, readings: Mapping[int, float], rest: Mapping[int, float]
) -> dict[int, float]:
    """By channel. A sensor that has not been heard from is at rest."""
    axes, angles = np.zeros((3, len(PARTS), 3)), np.zeros((3, len(PARTS)))
    depths = [0] * len(PARTS)
    for channel, part, axis, zero, degrees in profile.sensors:
        if channel in readings:
            axes[depths[part], part, axis] = 1
            angles[depths[part], part] = (readings[channel] - rest.get(channel, zero)) * degrees
            depths[part] += 1
    outer, middle, inner = about(axes, angles)
    turns = to_euler(outer @ middle @ inner) + 0.0
    return dict(zip(POSTURE_CHANNELS, turns.ravel().tolist(), strict=True))


def read_rest(path: Path, profile: Profile) -> dict[int, float]:
    """Empty until there is such a file. Raises AssetError."""
    if not path.exists():
        return {}
    document, rest = Document(path, ["rest"]), {}
    for key, value in document.tables.get("rest", {}).items():
        if not is_number(value, 0, HIGHEST):
            raise document.fault("rest", key, f"a reading is a number from 0 to {HIGHEST}")
        rest[document.channel("rest", key, profile.channels)] = value
    return rest


def write_rest(path: Path, rest: Mapping[int, float]) -> None:
    lines = (f"{channel} = {value:g}\n" for channel, value in sorted(rest.items()))
    top = "# What each channel reads while the Monkey is at rest.\nformat = 1\n\n[rest]\n"
    write_file(path, [top, *lines])
