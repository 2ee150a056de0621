"""Python cannot make a Panda device, so these pads are stand-ins with Panda's own names."""

import subprocess
import sys
from math import hypot
from types import SimpleNamespace

import pytest
from panda3d import core

from xpy.devices.gamepad import Gamepads, Pad


class Device:
    def __init__(self, *down, **axes):
        self._down, self._axes = down, axes

    def poll(self):
        self.buttons = [
            SimpleNamespace(handle=getattr(core.GamepadButton, name)(), pressed=name in self._down)
            for name in {"face_a", "start", *self._down}
        ]
        self.axes = [
            SimpleNamespace(axis=core.InputDevice.Axis[name], value=value)
            for name, value in self._axes.items()
        ]

    def get_button_events(self):
        return core.ButtonEventList()


@pytest.fixture
def plug(monkeypatch):
    """Makes these the devices that are plugged in, and polls."""
    plugged, noticed = [], []
    manager = SimpleNamespace(
        update=lambda: noticed.__setitem__(slice(None), plugged), get_devices=lambda _: noticed
    )
    monkeypatch.setattr(core, "InputDeviceManager", SimpleNamespace(get_global_ptr=lambda: manager))
    gamepads = Gamepads()

    def poll(*devices):
        plugged[:] = devices
        return gamepads.poll()

    return poll


def test_pads_come_and_go_and_the_one_in_use_counts(plug):
    assert plug() is None
    assert plug(Device()) == Pad()
    assert plug(Device(left_x=0.1), Device("start")) == Pad(help=True)
    assert plug() is None


def test_sticks_have_a_round_dead_zone_and_keep_their_direction(plug):
    assert plug(Device(left_x=0.1, left_y=-0.1, right_x=-0.15)) == Pad()
    assert 0 < plug(Device(left_y=0.2)).move[1] < 0.05
    pad = plug(Device(left_x=0.05, left_y=0.5, right_x=-1, right_y=1))
    assert pad.move[1] / pad.move[0] == pytest.approx(10)
    assert hypot(*pad.look) == pytest.approx(1)
    assert pad.look[0] == -pad.look[1] < 0


@pytest.mark.parametrize(
    ("device", "buttons"),
    [
        (Device("face_a", "face_y"), {1, 4}),
        (Device("face_b", "face_x"), {2, 3}),
        (Device("rtrigger"), {1}),
        (Device("ltrigger"), {2}),
        (Device(right_trigger=0.9, left_trigger=0.2), {1}),
        (Device(left_trigger=0.9), {2}),
    ],
)
def test_buttons_and_triggers_are_wand_buttons(plug, device, buttons):
    assert plug(device) == Pad(buttons=frozenset(buttons))


def test_shoulders_and_the_dpad_rise_and_sink(plug):
    held = [["rshoulder"], ["dpad_up"], ["lshoulder"], ["dpad_down"], ["rshoulder", "lshoulder"]]
    assert [plug(Device(*down)).rise for down in held] == [1, 1, -1, -1, 0]


def test_looking_for_real_pads_is_silent():
    program = "from xpy.devices.gamepad import Gamepads; Gamepads().poll()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
