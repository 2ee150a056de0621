import csv
import json
import math
import struct
import subprocess
import sys

import pytest

from devices.protocols import Cable, Scattered, assert_pose, capture, driver, however_split, only
from xpy.devices.driver import Alive, Buttons, DeviceError, Fault, Pose, SettingError, Sticks
from xpy.devices.drivers import vrpn_wire as wire
from xpy.devices.emulators.base import create
from xpy.devices.emulators.runner import Runner

OPENING = wire.COOKIE + wire.naming(-1, 7, "T") + wire.naming(-2, 3, wire.POSE)


def pose(*numbers, sender=7):
    return wire.message(sender, 3, struct.pack(">i4x7d", 0, *numbers))


@pytest.mark.parametrize(
    ("name", "tracker"),
    [
        ("fastrak", ""),
        ("flock", ""),
        ("dtrack-analog", "DTrack"),
        *(("spin-button", each) for each in ("", "Spin0", "Null0", "Button0")),
    ],
)
def test_real_servers(name, tracker):
    found = however_split("vrpn", capture(f"vrpn-{name}.bin"), tracker=tracker)
    rows = csv.DictReader(capture(f"vrpn-{name}.csv").decode().splitlines())
    rows = [
        (row["type"], json.loads(row["values"])) for row in rows if tracker in ("", row["sender"])
    ]
    poses = [values for kind, values in rows if kind == wire.POSE]
    for got, (sensor, *position, x, y, z, w) in zip(only(Pose, found), poses, strict=True):
        assert_pose(got, sensor, position, (w, x, y, z), 1e-12, 1e-12)
    assert [each.values for each in only(Sticks, found)] == [
        tuple(v[1:]) for kind, v in rows if kind == wire.ANALOG
    ]
    states, expected = {}, []
    for kind, values in rows:
        if kind in (wire.BUTTON, wire.BUTTONS):
            states.update([values] if kind == wire.BUTTON else enumerate(values[1:]))
            expected.append({button + 1 for button, state in states.items() if state})
    assert [each.down for each in only(Buttons, found)] == expected
    assert {fault.name for fault in only(Fault, found)} == (
        {"tracker"} if (name, tracker) == ("spin-button", "") else set()
    )


def test_buttons_may_be_another_device():
    found = driver("vrpn", tracker="Spin0", button_device="Button0").feed(
        capture("vrpn-spin-button.bin")
    )
    assert [len(only(kind, found)) for kind in (Pose, Buttons, Alive)] == [30, 14, 1]


@pytest.mark.parametrize(
    ("up", "position", "turn"),
    [("y", (1, -3, 2), (0.8, 0, 0, 0.6)), ("-z", (2, 1, -3), (0.8, 0.6, 0, 0))],
)
def test_other_axes(up, position, turn):
    (found,) = driver("vrpn", up=up).feed(OPENING + pose(1, 2, 3, 0, 0.6, 0, 0.8))
    assert_pose(found, 0, position, turn)


def test_it_finds_its_place_after_damage():
    good = pose(1, 2, 3, 0, 0, 0, 1)
    for damage in (
        pose(math.nan, 2, 3, 0, 0, 0, 1),
        pose(1, 2, 3, 0, 0, 0, 0),
        b"\xff" * 24,
        bytes(99),
        pose(*[0] * 6, 1, sender=8),
    ):
        assert [type(each) for each in however_split("vrpn", OPENING + damage + good)] == [
            Fault,
            Pose,
        ]


def test_a_new_cookie_forgets_the_names():
    assert only(Pose, driver("vrpn").feed(OPENING + wire.COOKIE + pose(1, 2, 3, 0, 0, 0, 1))) == []


def test_a_warning_from_the_server_is_passed_on():
    text = wire.naming(-2, 4, wire.TEXT) + wire.message(
        7, 4, struct.pack(">2I", 1, 0) + b"no response\0"
    )
    assert driver("vrpn").feed(OPENING + text) == [Fault("server", "T says 'no response'")]


@pytest.mark.parametrize("tracker", ["", "Tracker0"])
def test_it_reads_and_pings_the_emulator(tracker):
    cable = Cable("vrpn", {"tracker": tracker})
    cable.check(cable.run(0.1), range(4), 1e-12, 1e-12)
    cable.source.down = 0b101
    found = cable.run(2.5)
    assert only(Buttons, found)[0] == Buttons(None, {1})
    assert only(Buttons, found)[-1] == Buttons(None, {1, 3})
    assert only(Sticks, found)[-1] == Sticks(None, (0.25, -0.5))
    assert len(only(Alive, found)) >= 8


def test_wrong_names_are_told():
    with pytest.raises(DeviceError, match=r'no device "Traker0".*lists Tracker0'):
        Cable("vrpn", {"tracker": "Traker0"}).run(3)
    (fault,) = only(Fault, Cable("vrpn", {"tracker": "Tracker0", "button_device": "B"}).run(3))
    assert 'button_device: no device "B"' in fault.text
    with pytest.raises(SettingError, match="name alone"):
        driver("vrpn", tracker="T@localhost")


@pytest.mark.parametrize(
    ("cookie", "cause"),
    [
        (wire.COOKIE.replace(b"07.38", b"08.00"), "08.00"),
        (b"HTTP/1.1 400 Bad Request\r\n", "not answer as a VRPN"),
    ],
)
def test_other_servers_are_told(cookie, cause):
    cable = Cable("vrpn")
    cable.device.tick, cable.device.receive = lambda now: b"", lambda data, now: cookie
    with pytest.raises(DeviceError, match=cause):
        cable.run(4)


# In a process of its own, since VRPN's connections outlive their client.
CLIENT = """
import json, os, sys, time
from panda3d import core, vrpn

client = vrpn.VrpnClient(sys.argv[1])
client.set_coordinate_system(core.CS_zup_right)
tracker, buttons, analog = core.TrackerNode(client, "Wand:1"), core.ButtonNode(client, "Wand"), core.AnalogNode(client, "Wand")
root = core.PandaNode("data")
for node in (tracker, buttons, analog):
    root.add_child(node)
end = time.monotonic() + 40
while time.monotonic() < end and not (tracker.get_pos().length() and buttons.get_num_buttons() > 2 and analog.get_num_controls()):
    core.ClockObject.get_global_clock().tick()
    core.DataGraphTraverser().traverse(root)
    time.sleep(0.01)
states = [buttons.get_button_state(n) for n in range(3)], [analog.get_control_state(n) for n in range(2)]
print(json.dumps([list(tracker.get_pos()), list(tracker.get_orient()), *states]), flush=True)
os._exit(0)
"""


@pytest.mark.parametrize("scheme", ["tcp://", ""])
def test_panda3d_reads_the_emulator(scheme):
    pytest.importorskip("panda3d.vrpn")
    source = Scattered()
    source.down = 0b101
    with Runner(create("vrpn", source, {"tracker": "Wand"}), "127.0.0.1:0") as runner:
        ran = subprocess.run(
            [sys.executable, "-c", CLIENT, scheme + runner.where],
            capture_output=True,
            text=True,
            timeout=90,
        )
    assert ran.returncode == 0, ran.stderr
    position, turn, buttons, axes = json.loads(ran.stdout.splitlines()[-1])
    assert_pose(Pose(1, position, turn), 1, *source.pose(1, 0))
    assert (buttons, axes) == ([True, False, True], [0.25, -0.5])
