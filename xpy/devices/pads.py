"""A gamepad as a rig's device."""

import math

from xpy.devices.driver import Buttons, Fault, Reading, Sticks
from xpy.devices.gamepad import Gamepads

_UNPLUGGED = Fault("unplugged", "no gamepad is plugged in, or there is no permission to read it")


class PadLink:
    patience, due = 0.0, math.inf

    def __init__(self) -> None:
        self.trouble: Fault | None = None
        self.time, self.silence = 0.0, math.inf
        self._pads = Gamepads()

    def drain(self, now: float) -> list[Reading]:
        pad, self.time = self._pads.poll(), now
        self.trouble, self.silence = (_UNPLUGGED, math.inf) if pad is None else (None, 0)
        if pad is None:
            return []
        return [Buttons(None, pad.buttons), Sticks(None, (*pad.move, *pad.look, pad.rise))]

    def diagnosis(self) -> str:
        return _UNPLUGGED.text

    def settle(self, seconds: float) -> None:
        """There is nothing to open."""

    def close(self) -> None:
        """There is nothing to close."""
