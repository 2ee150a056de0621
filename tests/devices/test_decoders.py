"""What holds of every decoder, and `xpy devices decode`."""

import math
import random
import sys
from functools import cache

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import needs
from devices.protocols import Cable, driver, fed, only
from xpy.cli.devices_decode import decode
from xpy.devices import registry
from xpy.devices.driver import Channels, Driver, Pose, Sticks
from xpy.devices.drivers import vrpn_wire as wire

CASES = {
    "fastrak": ("fastrak", {}),
    "fastrak-ascii": ("fastrak", {"format": "ascii", "items": "2,4,1"}),
    "fastrak-extended": ("fastrak", {"format": "ascii", "items": "52,55,56,57,16,1"}),
    "flock": ("flock", {"range": 72}),
    "flock-standalone": ("flock", {"mode": "standalone", "format": "Z", "range": 72}),
    "vrpn": ("vrpn", {}),
    "dtrack": ("dtrack", {}),
    "vmc": ("vmc", {}),
}
every_case = pytest.mark.parametrize("case", CASES)


@cache
def sample(case):
    """What a session opens with, and one whole sending."""
    kind, keys = CASES[case]
    cable = Cable(kind, keys, **({"standalone": True} if "mode" in keys else {"sensors": 2}))
    opening = cable.device.receive(wire.COOKIE, 0) if kind == "vrpn" else b""
    cable.run(1.7 if kind in ("fastrak", "flock") else 0)
    return opening, cable.device.tick(2)


def opened(case):
    decoder = driver(CASES[case][0], **CASES[case][1])
    decoder.feed(sample(case)[0])
    return decoder


def weight(value):
    """The bytes that an object holds, however it keeps them."""
    if isinstance(value, dict):
        return weight(list(value.items()))
    if isinstance(value, list | tuple | set | frozenset):
        return sum(map(weight, value))
    return weight(vars(value)) if hasattr(value, "__dict__") else sys.getsizeof(value)


def assert_sound(readings):
    for pose in only(Pose, readings):
        assert all(map(math.isfinite, pose.position))
        assert math.hypot(*pose.orientation) == pytest.approx(1)
    assert all(abs(value) <= 1 for sticks in only(Sticks, readings) for value in sticks.values)


NASTY = st.sampled_from(
    [
        b"nan",
        b"inf",
        b"-",
        b"9" * 40,
        b"1e999",
        b"\xff" * 8,
        b"\x7f\xf8",
        b"\x80\x7f",
        bytes(8),
        b"]",
        b" ",
    ]
)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.booleans(), st.binary(max_size=40) | NASTY), max_size=4
)


@every_case
@settings(max_examples=60)
@given(st.lists(EDITS, max_size=4))
def test_no_damage_raises_or_gives_a_false_number(case, sendings):
    decoder = opened(case)
    for edits in sendings:
        data = bytearray(sample(case)[1])
        for share, overwrites, text in edits:
            at = int(share * len(data))
            data[at : at + overwrites * len(text)] = text
        assert_sound(decoder.feed(bytes(data)))


@every_case
def test_no_byte_of_a_record_can_raise(case):
    decoder, data = opened(case), sample(case)[1]
    for at in range(len(data)):
        for byte in b"\x00\x7f\xff-9 ":
            assert_sound(decoder.feed(data[:at] + bytes([byte]) + data[at + 1 :]))


@every_case
def test_no_flood_grows_a_buffer(case):
    chance, start = random.Random(0), sample(case)[1][:9]
    decoder = opened(case)
    empty = weight(decoder)
    for flood in (lambda: chance.randbytes(20_000), lambda: b"7" * 20_000):
        decoder.feed(start)
        for _ in range(6):
            assert_sound(decoder.feed(flood()))
            assert weight(decoder) - empty < 70_000


def test_ever_new_names_grow_no_table():
    vrpn, vmc = opened("vrpn"), opened("vmc")
    sizes = []
    for batch in range(2):
        for number in range(batch * 2100, (batch + 1) * 2100):
            vrpn.feed(wire.naming(-1, number, f"{number:04}") + wire.message(number, 5))
            if number % 4 == 0:
                vmc.feed(sample("vmc")[1].replace(b"Head", b"%04d" % number))
        sizes.append(weight(vrpn) + weight(vmc))
    assert sizes[1] < sizes[0] + 100


@every_case
@settings(max_examples=40)
@given(st.lists(st.binary(max_size=60), min_size=1, max_size=4), st.integers(1, 100))
def test_records_survive_noise_between_them(case, noises, size):
    good = sample(case)[1]
    pieces = [piece for noise in noises for piece in (noise, good)]
    if opened(case).transport != "udp":
        data = b"".join(pieces)
        pieces = [data[at : at + size] for at in range(0, len(data), size)]
    assert only(Pose, fed(opened(case), pieces)) == only(Pose, opened(case).feed(good)) * len(
        noises
    )


@every_case
def test_half_a_record_gives_no_false_place_and_is_recovered_from(case):
    good = sample(case)[1]
    expected = only(Pose, opened(case).feed(good))
    for cut in range(1, len(good)):
        found = only(Pose, fed(opened(case), [good[:cut], good, good]))
        # VRPN has no mark but a length, so the message that fills out a cut one may go with it.
        whole = expected * (1 if case == "vrpn" else 2)
        assert found[-len(whole) :] == whole, cut
        # With no checksum, a cut in a record's last number can pass, but only as a near miss.
        for pose in found:
            near = [each for each in expected if each[:2] == pose[:2]]
            assert near and math.dist(pose.orientation, near[0].orientation) < 0.21, cut


def run(*arguments):
    app = typer.Typer()
    app.command()(decode)
    return CliRunner().invoke(app, list(map(str, arguments)))


REAL = ("--set", "format=ascii", "--set", "units=cm", "--set", "items=0,2,0,0,11,1")


@pytest.mark.parametrize(
    ("name", "flags", "count", "first"),
    [
        (
            "fastrak-real-pivot.bin",
            REAL,
            40,
            (1, 0.0894, -0.2297, -0.2701, -0.7771, 0.5964, -0.099, 0.1749),
        ),
        (
            "fastrak-real-damaged.bin",
            REAL,
            15,
            (1, 0.0904, -0.2256, -0.27, -0.177, 0.1858, 0.6847, -0.6822),
        ),
        ("fastrak-made.bin", (), 2, (1, -0.508, 0.254, -0.762, 0.4099, -0.6369, 0.5756, 0.3083)),
        ("flock-made.bin", (), 2, (1, 0.3662, 0.1223, -0.61, 0.4099, 0.6369, -0.5756, -0.3083)),
        ("vrpn-fastrak.bin", (), 2, (0, 0.254, -0.508, 0.762, 0.4099, 0.5756, -0.6369, -0.3083)),
        (
            "vrpn-spin-button.bin",
            ("--set", "tracker=Spin0"),
            30,
            (0, 0, 0, 0, 0.6432, 0.2046, 0.4093, 0.6139),
        ),
        ("dtrack-real.txt", (), 2, (0, -0.4753, -0.5676, -0.0537, 0.3788, 0.9237, 0.0457, 0.0356)),
        ("dtrack-made-lost.txt", (), 0, None),
    ],
)
def test_decode_prints_the_captures(name, flags, count, first):
    result = run(name.split("-")[0], needs.shared(f"data/devices/{name}"), *flags)
    header, *rows = result.stdout.splitlines()
    assert (result.exit_code, header, len(rows)) == (0, "sensor,x,y,z,qw,qx,qy,qz", count)
    assert not rows or list(map(float, rows[0].split(","))) == pytest.approx(first, abs=2e-4)
    assert ("warning" in result.stderr) == ("damaged" in name)


def test_decode_prints_channels(tmp_path, monkeypatch):
    class Dial(Driver):
        type_name, transport = "dial", "serial"

        def feed(self, data):
            return [Channels({3: byte, 7: 0.5}) for byte in data]

    monkeypatch.setattr(registry, "driver_class", lambda kind: Dial)
    (tmp_path / "bytes").write_bytes(b"\x01\x02")
    assert run("dial", tmp_path / "bytes").stdout.split() == [
        "record,channel,value",
        "0,3,1",
        "0,7,0.5",
        "1,3,2",
        "1,7,0.5",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("fastrack junk", 2, "fastrak"),
        ("flock junk --set rang=36", 2, "range"),
        ("flock junk --set range", 2, "KEY=VALUE"),
        ("flock absent", 1, "absent"),
        ("flock junk", 1, "no flock record"),
    ],
)
def test_decode_names_the_cause(tmp_path, monkeypatch, arguments, status, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "junk").write_bytes(b"junk" * 50)
    result = run(*arguments.split())
    assert result.exit_code == status
    assert cause in result.stderr
