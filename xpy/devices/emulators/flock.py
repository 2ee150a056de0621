"""An Ascension Flock of Birds: a standalone unit, or several on a bus in normal addressing."""

import math
from dataclasses import dataclass

from xpy.devices.emulators import measuring
from xpy.devices.emulators.base import Emulator, EmulatorError, roles_of, within
from xpy.devices.emulators.sources import Source

_RATE = 100
_ADDRESSES = 14
_FOLLOWING = {ord("L"): 2, ord("O"): 1, ord("M"): 1, ord("0"): 1}
_EVERY = {0x51: 1, 0x52: 2, 0x53: 8, 0x54: 32}
_AXES = {0x00: 0, 0x06: 1, 0x0C: 2}
_SCALE, _GROUP, _CONFIGURE = 0x03, 0x23, 0x32
_BAD_COMMAND, _NO_ANSWER = 6, 13
_CONFIGURING_SECONDS = 0.25


@dataclass
class _Bird:
    sensor: int
    format: str = "Y"
    pole: tuple[float, ...] = (1, 0, 0)


class Flock(Emulator):
    """With a `range` of 144 inches, an extended-range controller takes address 1."""

    def __init__(
        self,
        source: Source,
        baud: int = 115200,
        sensors: int = 4,
        standalone: bool = False,
        range: int = 72,
    ) -> None:
        super().__init__(source)
        if range not in ((36, 72) if standalone else (36, 72, 144)):
            raise EmulatorError("range must be 36 or 72, or on a bus 144")
        first = 1 + (range == 144)
        within("sensors", sensors, 1, _ADDRESSES + 1 - first)
        self.baud, self._inches, self._stands_alone = baud, range, standalone
        self._birds = _birds(first, 1 if standalone else sensors)
        self._running = int(standalone)
        """How many units have been started."""
        self._is_grouped = self._is_asleep = False
        self._held, self._error, self._every, self._deaf_until = b"", 0, 1, 0.0

    def keys(self) -> dict[str, object]:
        return {"position": list(measuring.TRANSMITTER)}

    def roles(self) -> dict[str, int | str]:
        return roles_of(self._birds)

    def receive(self, data: bytes, now: float) -> bytes:
        answer = b""
        for byte in data:
            if now < self._deaf_until:
                break
            self._held += bytes([byte])
            is_routed = self._held[0] > 0xF0 and not self._stands_alone
            command = self._held[is_routed:]
            if command and len(command) == _size(command):
                address = self._held[0] - 0xF0 if is_routed else 1
                self._held = b""
                answer += self._obey(address, command, now)
        return answer

    def tick(self, now: float) -> bytes:
        self.schedule(now, self._every / _RATE)
        return self._records(1, now)

    def _obey(self, address: int, command: bytes, now: float) -> bytes:
        letter, bird = chr(command[0]), self._birds.get(address, _Bird(0))
        if address > max(self._birds):
            self._error = _NO_ANSWER
        elif letter in "B?@":
            self.due = now if letter == "@" else math.inf
            return self._records(address, now) if letter == "B" else b""
        elif letter in "FG":
            self._is_asleep = letter == "G"
        elif letter in "VWXYZ\\]":
            bird.format = letter
        elif letter == "L" and command[1] in _AXES:
            sign = -1 if command[2] else 1
            bird.pole = tuple(sign * (axis == _AXES[command[1]]) for axis in range(3))
        elif letter == "O":
            return self._parameter(address, command[1])
        elif letter == "P":
            self._change(command[1], command[2:], now)
        elif command[0] in _EVERY:
            self._every = _EVERY[command[0]]
        elif letter not in "M0":
            self._error = _BAD_COMMAND
        return b""

    def _change(self, parameter: int, value: bytes, now: float) -> None:
        if parameter == _SCALE:
            self._inches = 144 if self._inches == 144 else 72 if any(value) else 36
        elif self._stands_alone or parameter not in (_GROUP, _CONFIGURE):
            self._error = _BAD_COMMAND
        elif parameter == _GROUP:
            self._is_grouped = bool(value[0])
        elif value[0] > max(self._birds):
            self._error = _NO_ANSWER
        else:
            self._running, self._is_asleep = value[0], False
            self._deaf_until = now + _CONFIGURING_SECONDS

    def _parameter(self, address: int, number: int) -> bytes:
        if number in (0x0A, 0x10):
            error, self._error = self._error, 0
            return bytes([error]) + bytes(number == 0x10)
        if number == 0x24:
            return bytes(map(self._status, range(1, _ADDRESSES + 1)))
        is_running = address <= self._running and not self._is_asleep
        status = (address == 1) << 15 | 1 << 14 | bool(self._error) << 13 | is_running << 12
        # 0x02 and 0x06 are the crystal's megahertz and its count for one measurement.
        words = {0: status | self._is_asleep << 5, 2: 40, _SCALE: self._inches == 72, 6: 15025}
        if number in words:
            return int(words[number]).to_bytes(2, "little")
        small = {0x13: 0, 0x15: 0 if self._stands_alone else address, _GROUP: self._is_grouped}
        if number in small:
            return bytes([small[number]])
        self._error = _BAD_COMMAND
        return b""

    def _status(self, address: int) -> int:
        if address > max(self._birds):
            return 0
        kind = 0x20 if address in self._birds else 0x10
        return 0x80 | 0x40 * (address <= self._running) | kind | (address == 1)

    def _records(self, address: int, now: float) -> bytes:
        running = [at for at in self._birds if at <= self._running and not self._is_asleep]
        if self._is_grouped:
            return b"".join(self._record(self._birds[at], now) + bytes([at]) for at in running)
        return self._record(self._birds[address], now) if address in running else b""

    def _record(self, bird: _Bird, now: float) -> bytes:
        pose = measuring.from_transmitter(self.source.pose(bird.sensor, now), bird.pole)
        w, x, y, z = pose.quaternion
        values = [part / 0.0254 / self._inches for part in pose.position] * (bird.format in "VYZ]")
        if bird.format in "WY":
            values += [angle / 180 for angle in measuring.angles(pose)]
        elif bird.format in "XZ":
            values += measuring.rows(pose)
        elif bird.format != "V":
            values += (w, -x, -y, -z)
        record = bytearray()
        for value in values:
            word = max(-8192, min(round(value * 8192), 8191))
            record += bytes([word & 0x7F, word >> 7 & 0x7F])
        record[0] |= 0x80
        return bytes(record)


def _birds(first: int, count: int) -> dict[int, _Bird]:
    return {first + sensor: _Bird(sensor) for sensor in range(count)}


def _size(command: bytes) -> int:
    if command[:1] == b"P":
        return 4 if command[1:2] == bytes([_SCALE]) else 3
    return 1 + _FOLLOWING.get(command[0], 0)
