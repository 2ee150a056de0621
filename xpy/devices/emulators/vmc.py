"""A sender of the VMC protocol: a headset, two controllers, and trackers."""

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder

from xpy.devices.emulators.base import Emulator, roles_of, within
from xpy.devices.emulators.sources import Source

_WORN = (("Hmd", "Head"), ("Con", "RightHand"), ("Con", "LeftHand"))
_INPUTS = ("ClickTrigger", "ClickGrip", "ClickTrackpad", "ClickMenu")


class Vmc(Emulator):
    """`avatar` is the size of the avatar beside the person, which scales all but /Local."""

    transport, port = "udp", 39539

    def __init__(
        self, source: Source, sensors: int = 4, rate: float = 60.0, avatar: float = 1.0
    ) -> None:
        super().__init__(source)
        within("sensors", sensors, 1, 256)
        within("rate", rate, 1, 2000)
        within("avatar", avatar, 0.01, 100)
        trackers = (("Tra", f"Tracker{number}") for number in range(1, sensors))
        self._devices = [*_WORN, *trackers][:sensors]
        self._period, self._avatar, self._down = 1 / rate, avatar, 0
        self.due = 0

    def roles(self) -> dict[str, int | str]:
        return roles_of(serial for _, serial in self._devices)

    def tick(self, now: float) -> bytes:
        self.schedule(now, self._period)
        messages = [_message("T", "f", now)]
        for sensor, (kind, serial) in enumerate(self._devices):
            (x, y, z), (w, i, j, k) = self.source.pose(sensor, now)
            for suffix, scale in (("", self._avatar), ("/Local", 1)):
                values = (x * scale, z * scale, y * scale, -i, -k, -j, w)
                messages.append(_message(f"{kind}/Pos{suffix}", "sfffffff", serial, *values))
        earlier, self._down = self._down, self.source.buttons(now)
        for bit, name in enumerate(_INPUTS):
            if (earlier ^ self._down) >> bit & 1:
                action = self._down >> bit & 1
                messages.append(_message("Con", "isiiifff", action, name, 0, 0, 0, 0, 0, 0))
        axes = self.source.axes(now)
        messages.append(_message("Con", "isiiifff", 2, "PositionStick", 0, 0, 1, *axes, 0))
        bundle = OscBundleBuilder(IMMEDIATELY)
        for message in messages:
            bundle.add_content(message)
        return bundle.build().dgram


def _message(address: str, types: str, *arguments: float | str) -> OscMessage:
    builder = OscMessageBuilder(f"/VMC/Ext/{address}")
    for kind, argument in zip(types, arguments, strict=True):
        builder.add_arg(argument, kind)
    return builder.build()
