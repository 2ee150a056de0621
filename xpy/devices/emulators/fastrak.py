"""A Polhemus Fastrak, switched on with its factory settings."""

import math
import struct

from xpy.devices.emulators import measuring
from xpy.devices.emulators.base import Emulator, roles_of, within
from xpy.devices.emulators.sources import Source

_WITH_PARAMETERS = "OHlRexv"
_ITEMS = {0, 1, 2, 4, 5, 6, 7, 11, 16, 52, 54, 55, 56, 57, 61}
_MISSING, _NOT_A_NUMBER, _OUT_OF_RANGE, _TOO_LONG, _UNKNOWN = -1, -2, -3, -5, -99
_LONGEST_COMMAND = 160
_RESTART_SECONDS = 10


class Fastrak(Emulator):
    """`rate` is records a second, which the stations share."""

    def __init__(
        self, source: Source, baud: int = 115200, sensors: int = 4, rate: float = 120.0
    ) -> None:
        super().__init__(source)
        within("sensors", sensors, 1, 4)
        within("rate", rate, 1, 2000)
        self.baud, self._period = baud, 1 / rate
        self._fitted = range(1, sensors + 1)
        self._deaf_until, self._last = 0.0, 0
        self._reset()

    def keys(self) -> dict[str, object]:
        return {"position": list(measuring.TRANSMITTER)}

    def roles(self) -> dict[str, int | str]:
        return roles_of(self._fitted)

    def receive(self, data: bytes, now: float) -> bytes:
        return b"".join(self._hear(letter, now) for letter in data.decode("latin-1"))

    def tick(self, now: float) -> bytes:
        self.schedule(now, self._period)
        if not (active := self._active()):
            return b""
        self._last = next((each for each in active if each > self._last), active[0])
        return self._record(self._last, now)

    def _reset(self) -> None:
        self.due = math.inf
        self._is_binary = self._is_metric = False
        self._command = ""
        self._items: dict[int, tuple[int, ...]] = dict.fromkeys(range(1, 5), (2, 4, 1))
        self._poles = dict.fromkeys(range(1, 5), (1.0, 0.0, 0.0))
        self._on = dict.fromkeys(range(1, 5), True)

    def _active(self) -> list[int]:
        return [station for station in self._fitted if self._on[station]]

    def _hear(self, letter: str, now: float) -> bytes:
        if now < self._deaf_until:
            return b""
        if self._command and letter == "\r":
            command, self._command = self._command, ""
            return _refusal(command, code) if (code := self._obey(command)) else b""
        if self._command or letter in _WITH_PARAMETERS:
            self._command = (self._command + letter)[: _LONGEST_COMMAND + 1]
        elif letter in "Cc":
            self.due = now if letter == "C" else math.inf
        elif letter in "Ff":
            self._is_binary = letter == "f"
        elif letter in "Uu":
            self._is_metric = letter == "u"
        elif letter == "P":
            return b"".join(self._record(station, now) for station in self._active())
        elif letter == "S":
            flags = 0x3F0 | self._is_binary | self._is_metric << 1 | (self.due < math.inf) << 3
            present = 2 ** len(self._fitted) - 1
            return f"21S{flags:03X}    F3{present:X}     1.0{'xpy emulator':32}\r\n".encode()
        elif letter in "W\x19":
            self._reset()
            self._deaf_until = now + _RESTART_SECONDS * (letter != "W")
        elif letter not in "\r\n\x0b":
            return _refusal(letter, _UNKNOWN)
        return b""

    def _obey(self, command: str) -> int:
        """Gives the code of its refusal, or 0."""
        letter, fields = command[0], command[1:].split(",")
        if len(command) > _LONGEST_COMMAND:
            return _TOO_LONG
        if not all(fields):
            return _MISSING
        try:
            station, *values = map(float, fields)
        except ValueError:
            return _NOT_A_NUMBER
        if letter in "xv":
            return 0
        if station not in self._on:
            return _OUT_OF_RANGE
        if len(values) < {"H": 3, "R": 0}.get(letter, 1):
            return _MISSING
        if letter == "O":
            if len(values) > 32 or not _ITEMS.issuperset(values):
                return _OUT_OF_RANGE
            self._items[int(station)] = tuple(map(int, values))
        elif letter == "H":
            self._poles[int(station)] = (values[0], values[1], values[2])
        elif letter == "l":
            self._on[int(station)] = bool(values[0])
        return 0

    def _record(self, station: int, now: float) -> bytes:
        pose = measuring.from_transmitter(self.source.pose(station - 1, now), self._poles[station])
        unit, rows = 0.01 if self._is_metric else 0.0254, measuring.rows(pose)
        numbers = {
            2: tuple(max(-999.0, min(part / unit, 999.0)) for part in pose.position),
            4: measuring.angles(pose),
            5: rows[:3],
            6: rows[3:6],
            7: rows[6:],
            11: pose.quaternion,
        }
        record = b"0%d " % station
        for item in self._items[station]:
            if item < 2:
                record += b"\r\n" if item else b" "
            elif item == 16:
                record += b" %d" % (self.source.buttons(now) & 1)
            elif self._is_binary:
                record += b"".join(struct.pack("<f", each) for each in numbers[item % 50])
            elif item > 50:
                record += b"".join(b"% .5E " % round(each, 12) for each in numbers[item - 50])
            else:
                record += b"".join(b"%7.*f" % (2 if item < 5 else 4, n) for n in numbers[item])
        return record


def _refusal(command: str, code: int) -> bytes:
    echo = "".join(letter if " " <= letter <= "~" else "?" for letter in command[:60])
    return f"2 E*ERROR*{echo}*ERROR* EC {code}\r\n".encode()
