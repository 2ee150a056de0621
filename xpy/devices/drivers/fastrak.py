"""The Polhemus Fastrak, in ASCII or binary, with any list of items."""

import re
import struct
from collections.abc import Mapping
from pathlib import Path

from xpy.devices.driver import (
    Await,
    Buttons,
    Conversation,
    DeviceError,
    Discard,
    Driver,
    Fault,
    Read,
    Reading,
    Send,
    Setting,
    SettingError,
    Wait,
)
from xpy.devices.drivers import frames
from xpy.devices.drivers.scanning import Scanner

# The items that hold numbers: how many, and their decimals in ASCII.
_NUMBERS = {2: (3, 2), 4: (3, 2), 5: (3, 4), 6: (3, 4), 7: (3, 4), 11: (4, 4)}
_EXTENDED = 50
_STYLUS = 16
_ITEMS = (0, 1, *_NUMBERS, _STYLUS, *(item + _EXTENDED for item in _NUMBERS))
_STATIONS = (1, 2, 3, 4)

_HEADER = re.compile(rb"0[1-4] ")
_STATUS = re.compile(rb"2.S[0-9A-Fa-f]{3}")
_REFUSAL = rb"2 E(?P<refusal>\*ERROR\*[ -~]{0,110})\r\n"
_LONGEST_REFUSAL = 122
_FARTHEST = 1000
_DAMAGE = Fault("damaged", "bytes that are no record; if all are, check baud, format and items")
_DEAF = Fault(
    "deaf",
    "it streams but takes no commands, so it is read as it is; check units, and the cable's TX",
)


class Fastrak(Driver):
    type_name, transport = "fastrak", "serial"
    baud = Setting(115200, "The speed that its rear switches set.", low=50)
    format = Setting("binary", "How it writes numbers.", choices=("binary", "ascii"))
    units = Setting("inches", "What it measures in.", choices=("inches", "cm"))
    items = Setting[tuple[int, ...]]((2, 11, 0), "What a record holds.", choices=_ITEMS)
    stations = Setting[tuple[int, ...]]((), "Those to leave on, if not all.", choices=_STATIONS)
    hemisphere = Setting[tuple[float, ...]](
        (1.0, 0.0, 0.0), "Toward the sensors, in the transmitter's axes.", size=3, low=-1, high=1
    )

    def __init__(self, given: Mapping[str, object] | None = None, folder: Path = Path()) -> None:
        super().__init__(given, folder)
        self._numbered = [item for item in self.items if item % _EXTENDED in _NUMBERS]
        kinds = {item % _EXTENDED for item in self._numbered}
        if not kinds & {2, 4, 11} and len(kinds) < 2:
            raise SettingError(
                "items", "items: it needs a position (2) or a turn (4, 11, or 5,6,7)"
            )
        self._is_binary = self.format == "binary"
        parts = [_layout(item, self._is_binary) for item in self.items]
        longest = 3 + sum(size for _, size in parts)
        if len(self.items) > 32 or longest > 254 or self.items.count(_STYLUS) > 1:
            raise SettingError(
                "items", "items: a record holds at most 32 items, 254 bytes and one 16"
            )
        record = rb"0(?P<station>[1-4])(?P<health>[ A-Za-z])" + b"".join(p for p, _ in parts)
        self._scanner = Scanner(_REFUSAL + b"|" + record, max(longest, _LONGEST_REFUSAL), _DAMAGE)
        self._groups = [
            group
            for group, item in enumerate((i for i in self.items if i > 1), 4)
            if item != _STYLUS
        ]
        self._metres = frames.INCH if self.units == "inches" else 0.01
        self._is_heard = False

    def feed(self, data: bytes) -> list[Reading]:
        return self._scanner.feed(data, self._record)

    def converse(self) -> Conversation:
        status = b""
        # Later tries first end any command that an earlier host left half written.
        for stop in (b"c", b"\rc", b"\rc"):
            earlier = status
            yield Send(stop)
            yield Discard(0.1 + 2540 / self.baud)
            yield Send(b"S")
            status = yield Read(55, 0.3 + 550 / self.baud, b"\r\n")
            # Bytes that have only now begun may be from a cable that was just put back.
            if _STATUS.match(status) or (stop != b"c" and (earlier or not status)):
                break
        if not _STATUS.match(status):
            self._scanner.join_midway()
            if status and (yield Await(lambda: self._is_heard, 0.5)):
                yield _DEAF
                return
            what = "its answer is garbage" if status else "it does not answer"
            raise DeviceError(f"{what} at {self.baud} baud; check baud, cable and power")
        if status[6:9].strip(b" 0"):
            yield Fault("self-test", f"it reports self-test error {status[6:9].decode('latin-1')}")
        yield Send(b"U" if self.units == "inches" else b"u")
        for command in self._setup():
            yield Send(command.encode() + b"\r")
            yield Wait(0.05)
        yield Send(b"fC" if self._is_binary else b"FC")
        for _ in range(20):
            yield Wait(0.05)
            if self._is_heard:
                return
        raise DeviceError("it answers, but sends no poses; check that a sensor is plugged in")

    def farewell(self) -> bytes:
        return b"c"

    def _setup(self) -> list[str]:
        commands = [f"l{n},{int(n in self.stations)}" for n in _STATIONS if self.stations]
        for station in self.stations or _STATIONS:
            commands.append(f"O{station}," + ",".join(map(str, self.items)))
            commands.append(f"H{station}," + ",".join(f"{part:g}" for part in self.hemisphere))
        return commands + ["e1,0"] * (_STYLUS in self.items)

    def _record(self, match: re.Match[bytes]) -> list[Reading]:
        if match["refusal"]:
            return [Fault("refused", f"it refused a command: {match['refusal'].decode()}")]
        # Binary has no mark of its own, so a second header shows a record that was cut short.
        if self._is_binary and _HEADER.search(match.string, match.start() + 1, match.end()):
            return []
        try:
            values = {
                item % _EXTENDED: self._numbers(item, match[group])
                for item, group in zip(self._numbered, self._groups, strict=True)
            }
        except ValueError:
            return []
        station, position = int(match["station"]), values.get(2, (0, 0, 0))
        pose = frames.checked(station, position, _turn(values), "-z", self._metres)
        if not pose or max(map(abs, position)) > _FARTHEST:
            return []
        self._is_heard = True
        found: list[Reading] = [pose]
        if _STYLUS in self.items:
            found.append(Buttons(station, frozenset([1] * (match["stylus"][0] & 1))))
        if (health := match["health"].decode()) != " ":
            found.append(Fault("self-test", f'station {station} reports the error "{health}"'))
        return found

    def _numbers(self, item: int, field: bytes) -> tuple[float, ...]:
        if self._is_binary:
            return struct.unpack(f"<{len(field) // 4}f", field)
        # By column: a minus sign may touch the number before it.
        width = 13 if item > _EXTENDED else 7
        return tuple(float(field[at : at + width]) for at in range(0, len(field), width))


def _layout(item: int, is_binary: bool) -> tuple[bytes, int]:
    """An item's pattern, and its greatest size."""
    if item < 2:
        return (b"\r\n", 2) if item else (b" ", 1)
    if item == _STYLUS:
        # Sources differ on whether a space comes first.
        return rb" ?(?P<stylus>[01\x00\x01])", 2
    count, decimals = _NUMBERS[item % _EXTENDED]
    if is_binary:
        return b"(.{%d})" % (4 * count), 4 * count
    if item > _EXTENDED:
        return rb"((?:[ +-]\d\.\d{5}E[+-]\d\d ){%d})" % count, 13 * count
    return rb"((?:[ +\d-]{%d}\.\d{%d}){%d})" % (6 - decimals, decimals, count), 7 * count


def _turn(values: dict[int, tuple[float, ...]]) -> tuple[float, ...]:
    if 11 in values:
        return values[11]
    rows = [values.get(item, ()) for item in (5, 6, 7)]
    if rows.count(()) == 1:
        missing = rows.index(())
        (a, b, c), (d, e, f) = rows[missing - 2], rows[missing - 1]
        rows[missing] = (b * f - c * e, c * d - a * f, a * e - b * d)
    if all(rows):
        return frames.from_rows(rows[0] + rows[1] + rows[2])
    return frames.from_angles(*values[4]) if 4 in values else frames.IDENTITY
