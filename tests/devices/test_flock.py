import numpy as np
import pytest

from devices.protocols import (
    Cable,
    assert_pose,
    capture,
    driver,
    host_commands,
    however_split,
    only,
)
from xpy.devices.driver import DeviceError, Fault, Pose, Read, Send
from xpy.devices.drivers.flock import FORMATS
from xpy.geometry.rotations import from_quaternion


def record(*words):
    data = bytearray(byte for n in words for byte in (n % 65536 // 4 & 0x7F, n % 65536 // 512))
    data[0] |= 0x80
    return bytes(data)


def test_the_capture_needs_no_settings():
    first, second = however_split("flock", capture("flock-made.bin"))
    assert_pose(first, 1, (0.366229, 0.122337, -0.610009), (13432, 20868, -18860, -10104))
    assert_pose(second, 2, (0.2286, -0.4572, 0.9144), (1, 0, 0, 0))


def test_a_standalone_position_at_each_range():
    for inches in (36, 72, 144):
        (pose,) = however_split(
            "flock", bytes.fromhex("C8085119592A"), mode="standalone", format="V", range=inches
        )
        assert_pose(
            pose, 1, np.multiply((0.366229, 0.122337, -0.610009), inches / 36), (1, 0, 0, 0), 1e-5
        )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"format": "angles"}, (16384, 0, 0)),
        ({"format": "matrix"}, (0, -32768, 0, 32764, 0, 0, 0, 0, 32764)),
        ({"format": "quaternion"}, (23168, 0, 0, -23168)),
        ({"format": "quaternion", "conjugate": False}, (23168, 0, 0, 23168)),
    ],
)
def test_a_quarter_turn_to_the_right(settings, words):
    (pose,) = driver("flock", **settings).feed(record(*words) + b"\x03")
    assert pose.sensor == 3
    assert from_quaternion(pose.orientation)[:, 1] == pytest.approx((1, 0, 0), abs=1e-3)


def test_false_addresses_and_turns_are_dropped():
    good = record(4, 8, 12, 32764, 0, 0, 0)
    found = driver("flock").feed(
        good + b"\x00" + good + b"\x0f" + record(*[0] * 7) + b"\x01" + good + b"\x02"
    )
    assert [pose.sensor for pose in only(Pose, found)] == [2]
    assert only(Fault, found)


@pytest.mark.parametrize("standalone", [False, True])
@pytest.mark.parametrize("form", FORMATS)
def test_it_starts_the_emulator(form, standalone):
    cable = Cable("flock", {"format": form}, standalone=standalone, sensors=3)
    metres = 1e-3 if "position" in form else 10
    cable.check(
        cable.run(1.7), [1] if standalone else [1, 2, 3], metres, 2 if form == "position" else 2e-3
    )
    assert (b"P2" in cable.sent) != standalone


@pytest.mark.parametrize(("inches", "addresses"), [(36, [1, 2]), (144, [2, 3])])
def test_it_finds_the_range_and_the_addresses(inches, addresses):
    cable = Cable("flock", range=inches, sensors=2)
    cable.check(cable.run(1.7), addresses)


def test_it_takes_over_a_flock_that_streams_or_sleeps():
    cable = Cable("flock", standalone=True)
    cable.run(1)
    for left in (b"", b"BG"):
        cable.device.receive(left, cable.now)
        cable.plug("flock", format="Z")
        cable.check(cable.run(1), [1])


def test_a_reset_ends_with_rts_released():
    cable = Cable("flock", {"reset": True, "hemisphere": "rear"}, standalone=True)
    assert cable.run(4)[-1].position[1] < 0
    assert cable.rts == [True, False]


def test_the_wrong_addressing_is_named():
    with pytest.raises(DeviceError, match="14 addresses"):
        Cable("flock", {"addressing": "expanded"}).run(2)


@pytest.mark.parametrize(
    ("addressing", "size", "prefix"),
    [("expanded", 30, b"\xe1"), ("super-expanded", 126, b"\xa0\x11")],
)
def test_the_prefixes_of_a_large_bus(addressing, size, prefix):
    answers = {
        b"O\x15": b"\x01",
        b"O\x24": (bytes(16) + b"\xa0").ljust(size, b"\0"),
        b"O\x03": bytes(2),
        b"O\x0a": b"\0",
    }
    talk, sent = driver("flock", addressing=addressing).converse(), [None]
    step = next(talk)
    while sent[-1] != b"@":
        answer = answers.pop(sent[-1], b"") if isinstance(step, Read) else None
        if isinstance(step := talk.send(answer), Send):
            sent.append(step.data)
    assert b"P2\x11" in sent
    assert prefix + b"]" + prefix + b"L\0\0" in sent


def test_the_emulator_answers_the_start_that_vrpn_sends():
    cable = Cable("flock", sensors=2)
    answers = [
        cable.device.receive(data, at) for at, data in host_commands("flock-host-init-by-vrpn.txt")
    ]
    assert list(map(len, answers)) == [0, 0, 14, 4, 0]
    assert answers[2] == b"\xe1\xe0" + bytes(12)
    cable.check(driver("flock", range=72).feed(cable.device.tick(18)), [1, 2])
    assert cable.device.receive(b"O\x0a", 19) == b"\0"
    assert cable.device.receive(b"~O\x0a", 19) == b"\x06"
