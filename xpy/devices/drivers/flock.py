"""The Ascension Flock of Birds: one unit alone, or a group on its bus."""

import re
from collections.abc import Collection, Generator, Mapping
from pathlib import Path
from typing import Any

from xpy.devices.driver import (
    Conversation,
    DeviceError,
    Discard,
    Driver,
    Fault,
    Read,
    Reading,
    Send,
    SetRts,
    Setting,
    Step,
    Wait,
)
from xpy.devices.drivers import frames
from xpy.devices.drivers.scanning import Scanner

# Each format's command, and its words of position and of turn.
FORMATS = {
    "position": (b"V", 3, 0),
    "angles": (b"W", 0, 3),
    "matrix": (b"X", 0, 9),
    "quaternion": (b"\\", 0, 4),
    "position-angles": (b"Y", 3, 3),
    "position-matrix": (b"Z", 3, 9),
    "position-quaternion": (b"]", 3, 4),
}
HEMISPHERES = {
    "front": b"\x00\x00",
    "rear": b"\x00\x01",
    "right": b"\x06\x00",
    "left": b"\x06\x01",
    "lower": b"\x0c\x00",
    "upper": b"\x0c\x01",
}
ADDRESSES = {"normal": 14, "expanded": 30, "super-expanded": 126}

_SCALE, _ERROR, _OWN_ADDRESS, _BUS = 0x03, 0x0A, 0x15, 0x24
_REACHABLE, _HAS_SENSOR, _IS_EXTENDER = 0x80, 0x20, 0x10
_ERRORS = {6: "bad command", 11: "overrun", 13: "a unit did not answer", 32: "sensor saturated"}
_DAMAGE = Fault("damaged", "bytes that are no record; if all are, check baud, format and mode")
_RECORD = re.compile(rb"[\x80-\xff][\x00-\x7f]*(?=[\x80-\xff])")


def _format(value: object) -> str:
    for name, (command, _, _) in FORMATS.items():
        if value in (name, command.decode()):
            return name
    raise ValueError(f'it is one of {", ".join(FORMATS)}, not "{value}"')


class Flock(Driver):
    type_name, transport = "flock", "serial"
    baud = Setting(115200, "The speed that its DIP switches set.", low=50)
    mode = Setting("auto", "Whether it is on a bus.", choices=("auto", "group", "standalone"))
    format = Setting("position-quaternion", "What a record holds.", parse=_format)
    range = Setting(0, "Full scale in inches; 0 asks the unit.", choices=(0, 36, 72, 144))
    hemisphere = Setting("front", "Where the sensors are.", choices=HEMISPHERES)
    addressing = Setting("normal", "The bus's addressing mode.", choices=ADDRESSES)
    conjugate = Setting(True, "Whether its quaternion is the inverse of the sensor's turn.")
    reset = Setting(False, "Whether to reset it by RTS first, which takes three seconds.")

    def __init__(self, given: Mapping[str, object] | None = None, folder: Path = Path()) -> None:
        super().__init__(given, folder)
        self._command, self._places, self._turns = FORMATS[self.format]
        self._is_heard = False
        # Captured bytes cannot be asked, so they are taken for a group at the usual scale.
        everyone = range(1, ADDRESSES[self.addressing] + 1)
        self._expect(() if self.mode == "standalone" else everyone, 36)

    def feed(self, data: bytes) -> list[Reading]:
        return self._scanner.feed(data, self._record)

    def converse(self) -> Conversation:
        if self.reset:
            for asserted, seconds in ((True, 1), (False, 2)):
                yield SetRts(asserted)
                yield Discard(seconds)
        # A cable that was put back just now has missed the first try.
        for quiet in (0.05, 0.3):
            yield Send(b"B")
            yield Discard(0.15 + 2000 / self.baud)
            # Its answers have no mark, so a stream or garbage would pass for them.
            if not (yield Read(1, quiet)):
                (address,) = yield from self._ask(_OWN_ADDRESS, 1)
                if not (yield Read(1, 0.01)):
                    break
        else:
            return (yield from self._overhear())
        sensors, inches = [], 0
        if self.mode == "group" or (self.mode == "auto" and address):
            bus = yield from self._ask(_BUS, ADDRESSES[self.addressing])
            units = {at: bits for at, bits in enumerate(bus, 1) if bits & _REACHABLE}
            sensors = [at for at, bits in units.items() if bits & _HAS_SENSOR]
            if not sensors:
                raise DeviceError("no unit on its bus has a sensor; check the cables, and mode")
            inches = 144 * any(bits & _IS_EXTENDER for bits in units.values())
            # It needs quiet on both sides of configuring itself.
            yield Discard(0.6)
            yield Send(bytes([0x50, 0x32, max(units)]))
            yield Discard(0.6)
            yield Send(b"P\x23\x01")
        else:
            yield Send(b"F")
        for prefix in map(self._prefix, sensors) if sensors else [b""]:
            yield Send(prefix + self._command + prefix + b"L" + HEMISPHERES[self.hemisphere])
        if not (inches or self.range):
            inches = 72 if any((yield from self._ask(_SCALE, 2))) else 36
        (error,) = yield from self._ask(_ERROR, 1)
        if error:
            yield Fault(
                "error", f"it reports error {error} ({_ERRORS.get(error, 'see its manual')})"
            )
        self._expect(sensors, inches)
        yield Send(b"@")
        for _ in range(20):
            yield Wait(0.05)
            if self._is_heard:
                return
        raise DeviceError("it answers, but sends no poses; check its sensors, mode and addressing")

    def farewell(self) -> bytes:
        return b"B"

    def _overhear(self) -> Conversation:
        """Reads a stream that cannot be stopped, if its records are all of one fitting size."""
        alone = 2 * (self._places + self._turns)
        sample = yield Read(6 * (alone + 1), 1.0)
        sizes = [len(record) for record in _RECORD.findall(sample)]
        fitting = {"standalone": [alone], "group": [alone + 1], "auto": [alone, alone + 1]}
        if len(sizes) < 4 or len(set(sizes)) > 1 or sizes[0] not in fitting[self.mode]:
            raise DeviceError(
                f"it does not stop when told to at {self.baud} baud; check that rate, and format"
            )
        self._expect(range(1, ADDRESSES[self.addressing] + 1) if sizes[0] > alone else (), 36)
        self._scanner.join_midway()
        yield Fault(
            "deaf",
            "it streams but takes no commands, so it is read as it is, "
            f"at a range of {self.range or 36} inches; check range, and the cable's TX",
        )

    def _ask(self, parameter: int, size: int) -> Generator[Step, Any, bytes]:
        yield Send(bytes([0x4F, parameter]))
        answer: bytes = yield Read(size, 0.5 + 10 * size / self.baud)
        if answer and len(answer) < size and parameter == _BUS:
            raise DeviceError(f"its bus has {len(answer)} addresses; check addressing and baud")
        if len(answer) < size:
            raise DeviceError(
                f"it does not answer at {self.baud} baud; check baud, cable and power"
            )
        return answer

    def _prefix(self, address: int) -> bytes:
        if self.addressing == "super-expanded":
            return bytes([0xA0, address])
        return bytes([0xF0 + address if address < 16 else 0xE0 + address - 16])

    def _expect(self, addresses: Collection[int], inches: int) -> None:
        """With no addresses, it stands alone."""
        self._addresses, self._metres = addresses, (self.range or inches) * frames.INCH
        size = 2 * (self._places + self._turns) + bool(addresses)
        self._scanner = Scanner(rb"[\x80-\xff][\x00-\x7f]{%d}" % (size - 1), size, _DAMAGE)

    def _record(self, match: re.Match[bytes]) -> list[Reading]:
        record = match[0]
        sensor = record[-1] if self._addresses else 1
        if self._addresses and sensor not in self._addresses:
            return []
        pairs = zip(record[::2], record[1::2], strict=False)
        words = [((high ^ 0x40) * 128 + (low & 0x7F)) / 8192 - 1 for low, high in pairs]
        position, turn = words[: self._places] or [0, 0, 0], words[self._places :]
        if not (pose := frames.checked(sensor, position, self._turn(turn), "-z", self._metres)):
            return []
        self._is_heard = True
        return [pose]

    def _turn(self, words: list[float]) -> tuple[float, ...]:
        if len(words) == 4:
            w, x, y, z = words
            return (w, -x, -y, -z) if self.conjugate else (w, x, y, z)
        if len(words) == 3:
            return frames.from_angles(*(180 * word for word in words))
        return frames.from_rows(words) if words else frames.IDENTITY
