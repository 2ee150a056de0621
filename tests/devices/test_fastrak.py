import math
import struct

import numpy as np
import pytest

from devices.protocols import (
    Cable,
    Scattered,
    assert_pose,
    capture,
    driver,
    host_commands,
    however_split,
    only,
)
from xpy.devices.driver import Buttons, DeviceError, Fault, Pose, SettingError
from xpy.devices.emulators.base import create
from xpy.geometry.rotations import from_quaternion

REAL = {"format": "ascii", "units": "cm", "items": "0,2,0,0,11,1"}
LINE = b"01   -22.97   8.94  27.01  -0.7771-0.0990 0.5964-0.1749\r\n"


def record(*numbers, head=b"01 "):
    return head + struct.pack("<7f", *numbers) + b" "


@pytest.mark.parametrize(("name", "recovered"), [("pivot", ()), ("damaged", (2, 12))])
def test_real_logs(name, recovered):
    poses = only(Pose, however_split("fastrak", capture(f"fastrak-real-{name}.bin"), **REAL))
    poses = [pose for at, pose in enumerate(poses) if at not in recovered]
    rows = [
        line.split(",")[2:]
        for line in capture(f"fastrak-real-{name}.csv").decode().split()
        if ",ok," in line
    ]
    for pose, row in zip(poses, rows, strict=True):
        station, x, y, z, w, i, j, k = map(float, row)
        assert_pose(pose, station, (y / 100, x / 100, -z / 100), (w, j, i, -k))


def test_the_tip_of_the_real_probe_stays_still():
    poses = driver("fastrak", **REAL).feed(capture("fastrak-real-pivot.bin"))
    tips = [
        pose.position + from_quaternion(pose.orientation) @ (0.0003, -0.1145, 0.017)
        for pose in poses
    ]
    assert abs(np.array(tips) - (0.0783, -0.2406, -0.1553)).max() < 0.0006


def test_the_binary_capture_needs_no_settings():
    first, second = however_split("fastrak", capture("fastrak-made.bin"))
    assert_pose(first, 1, (-0.508, 0.254, -0.762), (0.4099, -0.6369, 0.5756, 0.3083))
    assert_pose(second, 2, (0.05715, -0.0381, -1.016), (1, 0, 0, 0))


def test_angles_turn_about_z_then_y_then_x():
    (pose,) = driver("fastrak", format="ascii", items="2,4,1").feed(
        b"02    1.00   2.00-100.00  90.00  30.00   0.00\r\n"
    )
    # Turned to the right, and then raised.
    assert from_quaternion(pose.orientation)[:, 1] == pytest.approx((math.sqrt(0.75), 0, 0.5))
    assert pose.position == pytest.approx((0.0508, 0.0254, 2.54))


@pytest.mark.parametrize("bad", [math.nan, math.inf, 3e30])
@pytest.mark.parametrize("at", range(7))
def test_numbers_that_make_no_sense_are_dropped(bad, at):
    numbers = [1, 2, 3, 1, 0, 0, 0]
    good = record(*numbers, head=b"02 ")
    numbers[at] = bad
    assert [type(each) for each in driver("fastrak").feed(record(*numbers) + good)] == [Fault, Pose]


@pytest.mark.parametrize("switch", [b"1", b" 1"])
def test_the_stylus_has_either_width(switch):
    line = b"01    1.00   2.00   3.00" + switch + b"\r\n"
    found = however_split(
        "fastrak", line + line.replace(b"1\r", b"0\r"), format="ascii", items="2,16,1"
    )
    assert only(Buttons, found) == [Buttons(1, {1}), Buttons(1, set())]


def test_errors_are_told_and_the_pose_is_kept():
    found = however_split("fastrak", b"2 E*ERROR*Q*ERROR* EC -99\r\n01e" + LINE[3:], **REAL)
    assert [type(each) for each in found] == [Fault, Pose, Fault]
    assert "EC -99" in found[0].text


@pytest.mark.parametrize("items", ["0,1", "3", "5", "2,16,16", ",".join(["2"] * 30)])
def test_lists_that_cannot_work_are_refused(items):
    with pytest.raises(SettingError, match="items"):
        driver("fastrak", items=items)


@pytest.mark.parametrize("form", ["ascii", "binary"])
@pytest.mark.parametrize(
    "items",
    [
        "2,11,0",
        "2,4,1",
        "7,5,6,2,1",
        "2,5,7",
        "6,7,2",
        "52,61,1",
        "52,54",
        "52,55,56,57",
        "2,11,16,1",
    ],
)
def test_it_starts_the_emulator(form, items):
    cable = Cable(
        "fastrak", {"format": form, "items": items, "units": "cm" if "4" in items else "inches"}
    )
    cable.check(cable.run(1), [1, 2, 3, 4])
    assert not set(cable.sent) & set(b"W\x0b\x19")


def test_it_takes_over_a_unit_that_was_left_streaming_in_mid_command():
    cable = Cable("fastrak", {"stations": [1, 2]})
    cable.device.receive(b"uCO1,2,", 0)
    cable.check(cable.run(1.5), [1, 2])
    cable.session.part()
    assert cable.device.due == math.inf


def test_the_wrong_hemisphere_flips_the_signs():
    front, rear = (
        Cable("fastrak", {"hemisphere": [x, 0, 0]}, sensors=1).run(1)[-1] for x in (1, -1)
    )
    assert rear.position == pytest.approx(np.negative(front.position))


def test_silence_is_named():
    cable = Cable("fastrak")
    cable.device.receive(b"\x19", 0)
    with pytest.raises(DeviceError, match="does not answer"):
        cable.run(2)


def test_the_emulator_begins_as_the_factory_left_it():
    device = create("fastrak", Scattered(), {"sensors": 2})
    status = device.receive(b"S", 0)
    assert (len(status), status[:9], status[10:12]) == (55, b"21S3F0   ", b"F3")
    assert [len(line) for line in device.receive(b"P", 0).splitlines(True)] == [47, 47]
    assert device.receive(b"fuCS", 0)[3:6] == b"3FB"
    for command, code in (
        (b"O1\r", -1),
        (b"O1,a\r", -2),
        (b"O5,2\r", -3),
        (b"O" * 300 + b"\r", -5),
        (b"~", -99),
    ):
        answer = device.receive(command, 0)
        assert answer.startswith(b"2 E*ERROR*") and answer.endswith(b"%d\r\n" % code)


def test_the_emulator_answers_the_start_that_vrpn_sends():
    cable = Cable("fastrak")
    answers = [
        cable.device.receive(data, at)
        for at, data in host_commands("fastrak-host-init-by-vrpn.txt")
    ]
    assert list(map(len, answers)) == [0, 55, 0, 0, 0, 0, 0, 0, 0]
    records = [cable.device.tick(cable.device.due) for _ in range(4)]
    assert {len(each) for each in records} == {32}
    cable.check(driver("fastrak").feed(b"".join(records)), [1, 2, 3, 4])
