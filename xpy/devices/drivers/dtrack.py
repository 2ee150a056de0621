"""ART DTrack's datagrams: bodies, and Flysticks with their buttons and sticks."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from xpy.devices.driver import (
    Alive,
    Buttons,
    Driver,
    Fault,
    Hidden,
    Pose,
    Reading,
    Sensor,
    Setting,
    Sticks,
)
from xpy.devices.drivers import frames

_FLYSTICKS, _INTEGER = re.compile(rb"\n6df.*"), re.compile(rb"[\[ ]-?\d+(?=[\] ])")
_BREAKS = bytes.maketrans(b"\r\0", b"\n\n")
# For each keyword: the counts that come before its targets, and the groups of a target.
_SHAPES = {b"6d": (1, 3), b"6df": (1, 3), b"6df2": (2, 4)}
_LONGEST_LINE = 1 << 16
_MOST_IDS, _MOST_BUTTONS = 10_000, 256
_DAMAGE = Fault("damaged", "a line that is cut short, or whose numbers make no sense")


class DTrack(Driver):
    type_name, transport = "dtrack", "udp"
    default_port = 5000
    up = Setting("z", "The axis that points up: y in Powerwall mode.", choices=("z", "y"))
    invert_x = Setting(False, "Whether a Flystick's first axis is positive to the left.")

    def __init__(self, given: Mapping[str, object] | None = None, folder: Path = Path()) -> None:
        super().__init__(given, folder)
        self._tail = b""
        self._bodies: set[Sensor] = set()

    def feed(self, data: bytes) -> list[Reading]:
        # Lines are put together across calls for the sake of captures, but never across frames.
        data = self._tail + b"\n" * data.startswith(b"fr ") + data
        *lines, self._tail = data.translate(_BREAKS).split(b"\n")
        found: list[Reading] = []
        for line in lines:
            readings = self._line(line)
            found += [_DAMAGE] if readings is None else readings
        if len(self._tail) > _LONGEST_LINE:
            self._tail = b""
            found.append(_DAMAGE)
        # A datagram's last line need not have an ending.
        elif self._tail.rstrip().endswith(b"]") and (readings := self._line(self._tail)):
            self._tail = b""
            found += readings
        return found

    def skim(self, chunks: list[bytes]) -> list[Reading]:
        # A frame is whole, so only a change of buttons makes one worth reading before the next.
        keys = [_buttons_in(chunk) for chunk in chunks] if len(chunks) > 1 else [None]
        pairs = zip(chunks, keys, [*keys[1:], None], strict=True)
        return super().skim([chunk for chunk, key, after in pairs if key is None or key != after])

    def _line(self, line: bytes) -> list[Reading] | None:
        keyword, *counts = line.partition(b"[")[0].split() or [b""]
        if keyword == b"fr":
            return [Alive()]
        if keyword not in _SHAPES:
            return []
        heads, size = _SHAPES[keyword]
        groups = [text.rpartition(b"[")[2].split() for text in line.split(b"]")[:-1]]
        try:
            if len(counts) != heads or len(groups) != size * int(counts[-1]):
                return None
        except ValueError:
            return None
        found: list[Reading] = []
        for at in range(0, len(groups), size):
            try:
                found += self._target(keyword, groups[at : at + size])
            except ValueError:
                found.append(_DAMAGE)
        if keyword == b"6d" and _DAMAGE not in found:
            # A body that is lost is simply left out.
            seen = {each.sensor for each in found if isinstance(each, Pose)}
            told = {each.sensor for each in found if isinstance(each, Hidden)}
            found += map(Hidden, sorted(self._bodies - seen - told))
            self._bodies = seen
        return found

    def _target(self, keyword: bytes, groups: list[list[bytes]]) -> list[Reading]:
        (number, quality, *extras), place, matrix = groups[:3]
        if not 0 <= int(number) < _MOST_IDS:
            raise ValueError
        sensor: Sensor = int(number) if keyword == b"6d" else f"flystick{int(number)}"
        found: list[Reading]
        if float(quality) < 0:
            found = [Hidden(sensor)]
        else:
            a, d, g, b, e, h, c, f, i = map(float, matrix)
            turn = frames.from_rows((a, b, c, d, e, f, g, h, i))
            position = list(map(float, place[:3]))
            found = [frames.checked(sensor, position, turn, self.up, 0.001) or _DAMAGE]
        if keyword == b"6df":
            (mask,) = extras
            found.append(_buttons(sensor, [mask], 32))
        elif keyword == b"6df2":
            buttons, axes = map(int, extras)
            words = -(-buttons // 32)
            values = [float(each) for each in groups[3][words:]]
            is_whole = len(groups[3]) == words + axes and all(map(math.isfinite, values))
            if not (is_whole and 0 <= buttons <= _MOST_BUTTONS):
                raise ValueError
            if values and self.invert_x:
                values[0] = -values[0]
            found.append(_buttons(sensor, groups[3][:words], buttons))
            found.append(Sticks(sensor, tuple(map(frames.stick, values))))
        return found


def _buttons_in(datagram: bytes) -> list[bytes] | None:
    """The whole numbers of its Flysticks, buttons among them. None if it is no whole frame."""
    if not (datagram.startswith(b"fr ") and datagram.rstrip(b" \r\n\0").endswith(b"]")):
        return None
    return _INTEGER.findall(b"".join(_FLYSTICKS.findall(datagram)))


def _buttons(sensor: Sensor, words: list[bytes], count: int) -> Buttons:
    mask = sum((int(word) & 0xFFFFFFFF) << 32 * at for at, word in enumerate(words))
    return Buttons(sensor, frozenset(bit + 1 for bit in range(count) if mask >> bit & 1))
