"""Gamepads, which may be plugged in and pulled out at any time."""

from dataclasses import dataclass
from math import hypot
from typing import Any

_DEAD_ZONE = 0.18
_WAND_BUTTONS = {"face_a": 1, "rtrigger": 1, "face_b": 2, "ltrigger": 2, "face_x": 3, "face_y": 4}
# Some pads report their triggers as axes only.
_TRIGGER_AXES = {"right_trigger": "rtrigger", "left_trigger": "ltrigger"}


@dataclass(frozen=True)
class Pad:
    move: tuple[float, float] = (0, 0)
    """Right and forward, within the unit circle."""
    look: tuple[float, float] = (0, 0)
    """Right and up, within the unit circle."""
    rise: float = 0
    """1 for the right shoulder or up on the d-pad, and -1 for the left shoulder or down."""
    buttons: frozenset[int] = frozenset()
    """Wand buttons: A or the right trigger is 1, B or the left trigger is 2, X is 3 and Y is 4."""
    help: bool = False
    """Whether Start is down."""


class Gamepads:
    def __init__(self) -> None:
        from panda3d import core

        # Panda complains of each input device that it may not open, and of having none.
        core.load_prc_file_data("xpy gamepads", "notify-level-device fatal")
        self._manager = core.InputDeviceManager.get_global_ptr()
        self._kind = core.InputDevice.DeviceClass.gamepad

    def poll(self) -> Pad | None:
        """The first pad that is being used, or an idle Pad. None if none is plugged in."""
        self._manager.update()
        pads = [_read(device) for device in self._manager.get_devices(self._kind)]
        return next((pad for pad in pads if pad != Pad()), Pad()) if pads else None


def _read(device: Any) -> Pad:
    device.poll()
    # Panda also queues every press, without limit until the queue is taken.
    device.get_button_events()
    axes = {state.axis.name: state.value for state in device.axes}
    down = {state.handle.name for state in device.buttons if state.pressed}
    down |= {button for axis, button in _TRIGGER_AXES.items() if axes.get(axis, 0) > 0.5}
    return Pad(
        move=_stick(axes.get("left_x", 0), axes.get("left_y", 0)),
        look=_stick(axes.get("right_x", 0), axes.get("right_y", 0)),
        rise=bool(down & {"rshoulder", "dpad_up"}) - bool(down & {"lshoulder", "dpad_down"}),
        buttons=frozenset(number for name, number in _WAND_BUTTONS.items() if name in down),
        help="start" in down,
    )


def _stick(x: float, y: float) -> tuple[float, float]:
    """Keeps the direction, and grows from nothing at the edge of the dead zone."""
    push = hypot(x, y)
    if push <= _DEAD_ZONE:
        return 0, 0
    gain = (min(push, 1) - _DEAD_ZONE) / (1 - _DEAD_ZONE) / push
    return x * gain, y * gain
