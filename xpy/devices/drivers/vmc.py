"""The Virtual Motion Capture protocol: a headset, controllers and trackers, over OSC."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from xpy.devices.driver import Alive, Buttons, Driver, Fault, Reading, Setting, Sticks
from xpy.devices.drivers import frames, osc

_SCALED = {f"/VMC/Ext/{kind}/Pos" for kind in ("Hmd", "Con", "Tra")}
_TRUE = {address + "/Local" for address in _SCALED}
_POSED = re.compile(rb"/VMC/Ext/[^,]{7,24},sfffffff\0\0\0[^\0]*")
_INPUT = re.compile(rb"/VMC/Ext/Con\0")
_MOVED = (2).to_bytes(4)
_MOST_SERIALS, _LONGEST_SERIAL = 256, 128
_DAMAGE = Fault("damaged", "bytes that are no OSC message, or numbers that make no sense")


class Vmc(Driver):
    type_name, transport = "vmc", "udp"
    default_port = 39539
    scale = Setting("auto", "Which poses to take.", choices=("auto", "device", "avatar"))
    hand = Setting("right", "The controller whose buttons count.", choices=("right", "left"))
    inputs = Setting[tuple[str, ...]](
        ("ClickTrigger", "ClickGrip", "ClickTrackpad", "ClickMenu"),
        "The sender's names for buttons 1, 2 and so on.",
    )

    def __init__(self, given: Mapping[str, object] | None = None, folder: Path = Path()) -> None:
        super().__init__(given, folder)
        self._true_to_scale: dict[str, None] = {}
        self._down: frozenset[int] = frozenset()

    def feed(self, data: bytes) -> list[Reading]:
        messages = list(osc.messages(data))
        # First, so that a bundle with both scales never gives the avatar's.
        for message in messages:
            if message and message.address in _TRUE and _is_pose(message):
                self._true_to_scale[message.arguments[0]] = None
                if len(self._true_to_scale) > _MOST_SERIALS:
                    del self._true_to_scale[next(iter(self._true_to_scale))]
        found = [reading for message in messages for reading in self._read(message)]
        if not found and any(each and each.address.startswith("/VMC/") for each in messages):
            return [Alive()]
        return found

    def skim(self, chunks: list[bytes]) -> list[Reading]:
        kept, newer = list[bytes](), set[bytes]()
        for chunk in reversed(chunks):
            posed = _POSED.findall(chunk) if len(chunks) > 1 else []
            if posed and newer.issuperset(posed):
                # Only its buttons and sticks are news. In a bundle, each follows its size.
                for at in reversed([match.start() for match in _INPUT.finditer(chunk, 20)]):
                    message = chunk[at : at + int.from_bytes(chunk[at - 4 : at])]
                    # All but its last three numbers say which stick it is.
                    if message[28:32] != _MOVED or not kept or message[:-12] not in kept[0]:
                        kept.append(message)
            else:
                newer.update(posed)
                kept.append(chunk)
        return super().skim(kept[::-1])

    def _read(self, message: osc.Message | None) -> list[Reading]:
        if not message:
            return [_DAMAGE]
        if message.address == "/VMC/Ext/Con":
            return self._input(message) if message.types[:8] == "isiiifff" else [_DAMAGE]
        if not (message.address in _TRUE or message.address in _SCALED):
            return []
        if not _is_pose(message):
            return [_DAMAGE]
        serial, x, y, z, qx, qy, qz, qw = message.arguments[:8]
        wants_true = (
            serial in self._true_to_scale if self.scale == "auto" else self.scale == "device"
        )
        if wants_true != (message.address in _TRUE):
            return []
        # Unity's axes are left-handed, with Y up.
        return [frames.checked(serial, (x, z, y), (qw, -qx, -qz, -qy), "z") or _DAMAGE]

    def _input(self, message: osc.Message) -> list[Reading]:
        action, name, is_left, is_touch, _, x, y = message.arguments[:7]
        if bool(is_left) != (self.hand == "left"):
            return []
        if action == 2:
            if not math.isfinite(x + y):
                return [_DAMAGE]
            return [Sticks(None, (frames.stick(x), frames.stick(y)))]
        if name in self.inputs:
            button = {self.inputs.index(name) + 1}
            self._down = self._down | button if action == 1 else self._down - button
            return [Buttons(None, self._down)]
        if is_touch:
            return []
        return [Fault("inputs", f"{name[:_LONGEST_SERIAL]!r} was pressed, and is not in inputs")]


def _is_pose(message: osc.Message) -> bool:
    return message.types[:8] == "sfffffff" and len(message.arguments[0]) <= _LONGEST_SERIAL
