"""A VRPN client over TCP: one tracker, with buttons and analog channels."""

import itertools
import math
import struct
from collections.abc import Mapping
from pathlib import Path

from xpy.devices.driver import (
    Alive,
    Buttons,
    Conversation,
    DeviceError,
    Driver,
    Fault,
    Reading,
    Send,
    Setting,
    SettingError,
    Sticks,
    Wait,
)
from xpy.devices.drivers import frames
from xpy.devices.drivers import vrpn_wire as wire

_POSE = struct.Struct(">i4x7d")
_MOST_SENSORS, _MOST_BUTTONS, _MOST_DEVICES = 10_000, 256, 32
_PING_SECONDS = 0.25
_PINGS_UNANSWERED = 8


class Vrpn(Driver):
    type_name, transport = "vrpn", "tcp"
    default_port, patience = 3883, 2.0
    tracker = Setting("", "The device's name on the server; with none, any device.")
    button_device = Setting("", "The name of the buttons, if not the tracker's.")
    analog_device = Setting("", "The name of the analog channels, if not the tracker's.")
    up = Setting("z", "The server's axis that points up.", choices=("z", "y", "-z"))

    def __init__(self, given: Mapping[str, object] | None = None, folder: Path = Path()) -> None:
        super().__init__(given, folder)
        names = {key: getattr(self, key) for key in ("tracker", "button_device", "analog_device")}
        for key, name in names.items():
            if "@" in name:
                raise SettingError(key, f"{key}: give the name alone, and the host as address")
            if not name.isprintable() or len(name.encode()) > wire.LONGEST_NAME:
                raise SettingError(key, f"{key}: a name is at most {wire.LONGEST_NAME} letters")
        self._wanted = {name: key for key, name in reversed(names.items()) if name}
        self._stream = wire.Stream()
        # The server lists any name that a client ever asked for, so only these surely exist.
        self._heard: dict[str, None] = {}
        self._poser = ""
        self._down: frozenset[int] = frozenset()

    def feed(self, data: bytes) -> list[Reading]:
        return self._stream.feed(data, self._message)

    def skim(self, chunks: list[bytes]) -> list[Reading]:
        newest: dict[bytes, tuple[str, bytes]] = {}
        found = self._stream.feed(b"".join(chunks), self._message, newest)
        for sender, payload in newest.values():
            found += self._pose(sender, payload) or [wire.DAMAGE]
        return found

    def converse(self) -> Conversation:
        yield Send(wire.COOKIE)
        for _ in range(100):
            if self._stream.cookie:
                break
            yield Wait(0.02)
        else:
            raise DeviceError("what listens there does not answer as a VRPN server")
        if not self._stream.is_compatible:
            version = self._stream.cookie[11:16].decode("latin-1")
            raise DeviceError(f"the server speaks VRPN {version!r}, and we speak 07")
        yield Send(wire.naming(wire.NAMES_TYPE, 0, wire.PING))
        told: list[str] = []
        for count in itertools.count():
            # Buttons may be still for hours, and only a pong shows that the server lives.
            for name in [each for each in self._wanted or self._heard if each not in told]:
                yield Send(wire.naming(wire.NAMES_SENDER, len(told), name))
                told.append(name)
            if told:
                yield Send(b"".join(wire.message(sender, 0) for sender in range(len(told))))
            yield Wait(_PING_SECONDS)
            if count == _PINGS_UNANSWERED - 1:
                yield from self._name_the_missing()

    def _name_the_missing(self) -> Conversation:
        missing = [name for name in self._wanted if name not in self._heard]
        listed = (name for name in self._stream.senders.values() if name[:4].lower() != "vrpn")
        others = ", ".join([name for name in listed if name not in missing][:_MOST_DEVICES])
        for name in missing:
            key = self._wanted[name]
            text = f'{key}: no device "{name}" answers; the server lists {others or "no other"}'
            if len(missing) == len(self._wanted):
                raise DeviceError(text)
            yield Fault(key, text)

    def _message(self, sender: str, kind: str, payload: bytes) -> list[Reading] | None:
        if len(self._heard) < _MOST_DEVICES or sender in self._wanted:
            self._heard[sender] = None
        if kind == wire.POSE and self.tracker in ("", sender):
            return self._pose(sender, payload)
        if kind in (wire.BUTTON, wire.BUTTONS):
            if (self.button_device or self.tracker) in ("", sender):
                return self._buttons(kind, payload)
        elif kind == wire.ANALOG and (self.analog_device or self.tracker) in ("", sender):
            count, *values = struct.unpack(f">{len(payload) // 8}d", payload)
            if count == len(values) and all(map(math.isfinite, values)):
                return [Sticks(None, tuple(map(frames.stick, values)))]
            return None
        elif sender in self._wanted or not self._wanted:
            if kind == wire.PONG:
                return [Alive()]
            if kind == wire.TEXT and any(payload[:4]):
                text = payload[8:208].partition(b"\0")[0].decode(errors="replace")
                return [Fault("server", f"{sender} says {text!r}")]
        return []

    def _pose(self, sender: str, payload: bytes) -> list[Reading] | None:
        sensor, *position, x, y, z, w = _POSE.unpack(payload)
        pose = frames.checked(sensor, position, (w, x, y, z), self.up)
        if not (pose and 0 <= sensor < _MOST_SENSORS):
            return None
        earlier, self._poser = self._poser, sender
        if earlier not in ("", sender):
            text = f'both "{earlier}" and "{sender}" give poses; choose one with tracker'
            return [pose, Fault("tracker", text)]
        return [pose]

    def _buttons(self, kind: str, payload: bytes) -> list[Reading] | None:
        first, *states = struct.unpack(f">{len(payload) // 4}i", payload)
        if kind == wire.BUTTONS and first == len(states):
            self._down = frozenset(number for number, state in enumerate(states, 1) if state)
        elif kind == wire.BUTTON and 0 <= first < _MOST_BUTTONS and states[0] in (0, 1):
            self._down = self._down | {first + 1} if states[0] else self._down - {first + 1}
        else:
            return None
        return [Buttons(None, self._down)]
