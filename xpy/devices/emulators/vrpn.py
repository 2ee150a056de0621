"""A VRPN server with one device: a tracker with eight buttons and two analog channels."""

import struct

from xpy.devices.driver import Reading
from xpy.devices.drivers import vrpn_wire as wire
from xpy.devices.emulators.base import Emulator, EmulatorError, roles_of, within
from xpy.devices.emulators.sources import Source

_TYPES = (wire.POSE, wire.BUTTON, wire.BUTTONS, wire.ANALOG, wire.PING, wire.PONG)
_BUTTONS = 8


class Vrpn(Emulator):
    """One client's side of it."""

    transport, port, calls_back = "tcp", 3883, True

    def __init__(
        self, source: Source, tracker: str = "Tracker0", sensors: int = 4, rate: float = 60.0
    ) -> None:
        super().__init__(source)
        within("sensors", sensors, 1, 256)
        within("rate", rate, 1, 2000)
        if not (tracker.isprintable() and 0 < len(tracker.encode()) <= wire.LONGEST_NAME):
            raise EmulatorError(f"tracker must be a name of 1 to {wire.LONGEST_NAME} letters")
        self._name, self._sensors, self._period = tracker, range(sensors), 1 / rate
        self._stream = wire.Stream()
        self._cookie = wire.COOKIE
        self._down, self._is_pinged, self._is_open = 0, False, False
        self.due = 0

    def keys(self) -> dict[str, object]:
        return {"tracker": self._name}

    def roles(self) -> dict[str, int | str]:
        return roles_of(self._sensors)

    def receive(self, data: bytes, now: float) -> bytes:
        self._stream.feed(data, self._hear)
        if self._stream.cookie and not self._stream.is_compatible:
            raise ConnectionAbortedError("the client speaks another version")
        answer = self._greeting()
        if self._stream.cookie and not self._is_open:
            self._is_open, self.due = True, now
            answer += wire.naming(wire.NAMES_SENDER, 0, self._name)
            answer += b"".join(wire.naming(wire.NAMES_TYPE, *each) for each in enumerate(_TYPES))
            answer += self._states(now)
        if self._is_pinged:
            self._is_pinged = False
            answer += self._states(now) + _message(wire.PONG, b"", now)
        return answer

    def tick(self, now: float) -> bytes:
        if not self._is_open:
            return super().tick(now) + self._greeting()
        self.schedule(now, self._period)
        parts = []
        for sensor in self._sensors:
            position, (w, x, y, z) = self.source.pose(sensor, now)
            payload = struct.pack(">i4x7d", sensor, *position, x, y, z, w)
            parts.append(_message(wire.POSE, payload, now))
        earlier, self._down = self._down, self.source.buttons(now)
        for bit in range(_BUTTONS):
            if (earlier ^ self._down) >> bit & 1:
                payload = struct.pack(">2i", bit, self._down >> bit & 1)
                parts.append(_message(wire.BUTTON, payload, now))
        parts.append(_message(wire.ANALOG, struct.pack(">3d", 2, *self.source.axes(now)), now))
        return b"".join(parts)

    def _greeting(self) -> bytes:
        cookie, self._cookie = self._cookie, b""
        return cookie

    def _hear(self, sender: str, kind: str, payload: bytes) -> list[Reading]:
        self._is_pinged |= (sender, kind) == (self._name, wire.PING)
        return []

    def _states(self, now: float) -> bytes:
        states = (self._down >> bit & 1 for bit in range(_BUTTONS))
        return _message(wire.BUTTONS, struct.pack(f">{_BUTTONS + 1}i", _BUTTONS, *states), now)


def _message(kind: str, payload: bytes, now: float) -> bytes:
    return wire.message(0, _TYPES.index(kind), payload, now)
