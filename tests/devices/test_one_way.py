"""Serial trackers that stream, and hear nothing that is sent to them."""

import random
import struct

import pytest
from rich.console import Console

from devices.protocols import Cable, only
from devices.rig_kit import site_fixture  # noqa: F401
from xpy.devices.driver import DeviceError, Fault
from xpy.show.watching import Board

# Each is 9 inches forward of the transmitter.
FASTRAK = b"01 " + struct.pack("<7f", 9, 0, 0, 1, 0, 0, 0) + b" "
ASCII = b"01    9.00   0.00   0.00   0.00   0.00   0.00\r\n"
FLOCK = bytes([0x80, 0x10, 0, 0, 0, 0, 0x7F, 0x3F, 0, 0, 0, 0, 0, 0])


def start(site, kind, keys=""):
    site.plug()
    site.open(
        f'[[device]]\nname = "it"\ntype = "{kind}"\nport = "./port"\n{keys}\n[roles]\nhead = "it:1"'
    )


def stream(site, record, seconds, period=0.05):
    for _ in range(round(seconds / period)):
        site.cable.send(record)
        site.wait(period)


@pytest.mark.parametrize("period", [0.05, 0.15])
@pytest.mark.parametrize(
    ("kind", "keys", "record"),
    [
        ("fastrak", "", FASTRAK),
        ("fastrak", 'format = "ascii"\nitems = [2, 4, 1]', ASCII),
        ("flock", "", FLOCK),
        ("flock", "", FLOCK + b"\x01"),
    ],
    ids=["binary", "ascii", "standalone", "group"],
)
def test_it_is_read_as_it_is_and_again_after_a_silence(site, kind, keys, record, period):
    start(site, kind, keys)
    stream(site, record, 3, period)
    assert site.at() == pytest.approx((0, 0.2286, 0))
    (warning,) = site.said
    assert "takes no commands" in warning
    assert site.wait(2).visitor.lost == {"head"}
    stream(site, record, 3, period)
    assert not site.visitor.lost


def test_a_monkey_gives_a_posture_and_watch_lists_only_its_readings(site):
    start(site, "monkey")
    stream(site, bytes([0x82, 1, 4, 100, 28, 2, 4]), 1)
    assert "takes no commands" in site.said[0]
    assert site.channels["it"][1] == 612
    assert max(site.channels["it"][64:]) == pytest.approx(30)
    console = Console(width=120, record=True)
    console.print(Board(site.station).render(0))
    assert "it channels: 1=612 28=260" in console.export_text().splitlines()


@pytest.mark.parametrize(
    ("kind", "keys"), [("fastrak", ""), ("flock", 'format = "position"'), ("monkey", "")]
)
def test_noise_is_not_taken_for_such_a_stream(site, kind, keys):
    start(site, kind, keys)
    chance = random.Random(0)
    for _ in range(100):
        site.cable.heard()
        site.cable.send(chance.randbytes(200))
        site.step()
    assert not site.at()
    assert "it" not in site.channels
    assert " baud" in site.said[0]


@pytest.mark.parametrize("kind", ["fastrak", "flock", "monkey"])
def test_a_cable_put_back_in_mid_greeting_is_not_taken_for_a_one_way_one(kind):
    for gap in range(1, 16):
        cable = Cable(kind)
        cable.run(3)
        device, back = cable.device, cable.now + gap * 0.05
        # The unit streams on, and neither end hears the other until the cable is back.
        for name in ("receive", "tick"):
            setattr(device, name, unplugged_until(back, getattr(device, name)))
        cable.plug(kind)
        try:
            found = cable.run(3)
        except DeviceError:
            continue
        assert "deaf" not in [fault.name for fault in only(Fault, found)], gap


def unplugged_until(back, method):
    def through_cable(*arguments):
        if arguments[-1] >= back:
            return method(*arguments)
        if len(arguments) == 1:
            method(*arguments)
        return b""

    return through_cable
