"""The runner on real terminals and sockets, the sources of poses, and `xpy devices emulate`."""

import contextlib
import itertools
import math
import random
import select
import socket
import subprocess
import sys
import tomllib

import numpy as np
import pytest
import serial
import typer
from typer.testing import CliRunner

import needs
from devices.protocols import Cable, Scattered, assert_pose, driver, only, until
from xpy.cli.devices_emulate import emulate
from xpy.devices.driver import Pose
from xpy.devices.drivers import vrpn_wire
from xpy.devices.emulators.base import EmulatorError, create
from xpy.devices.emulators.captures import Capture
from xpy.devices.emulators.runner import Runner
from xpy.devices.emulators.sources import PATTERNS, ROLES, Pattern
from xpy.devices.emulators.terminal import Terminal
from xpy.devices.rig import read_rig
from xpy.devices.station import Station
from xpy.geometry.rotations import from_quaternion
from xpy.world.inputs import Inputs

KINDS = ("fastrak", "flock", "vrpn", "dtrack", "vmc")
MOTIONS = needs.ROOT / "scenes/motions"


def free_udp_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run(*arguments):
    app = typer.Typer()
    app.command()(emulate)
    return CliRunner().invoke(app, list(map(str, arguments)))


def streamed(host_baud):
    """What a host gets of one second from a Fastrak that has more to say than 9600 baud holds."""
    device = create("fastrak", Scattered(), {"baud": 9600})
    device.receive(b"fO1,2,11,0\rl2,0\rl3,0\rl4,0\rC", 0)
    with (
        contextlib.closing(Terminal(device, None)) as terminal,
        serial.Serial(terminal.where, host_baud, timeout=0.1) as port,
    ):
        for step in range(101):
            terminal.step(step / 100)
        assert select.select([port], [], [], 30)[0]
        return port.read(10_000)


def test_a_terminal_is_paced_at_its_baud_rate():
    data = streamed(9600)
    assert 940 <= len(data) <= 960
    assert len(only(Pose, driver("fastrak").feed(data))) == len(data) // 32


@pytest.mark.parametrize("baud", [4800, 115200])
def test_a_host_at_the_wrong_rate_gets_garbage(baud):
    assert only(Pose, driver("fastrak").feed(streamed(baud))) == []


def test_a_command_at_the_wrong_rate_is_lost():
    device = create("fastrak", Scattered())
    with contextlib.closing(Terminal(device, None)) as terminal:
        for start, (baud, is_heard) in enumerate([(9600, False), (115200, True)]):
            with serial.Serial(terminal.where, baud) as port:
                port.write(b"C")
                terminal.wait(30)
                terminal.step(start)
                terminal.step(start + 0.01)
            assert (device.due < math.inf) == is_heard


def test_a_link_replaces_only_an_earlier_emulators(tmp_path):
    link, device = tmp_path / "tracker", create("flock", Scattered())
    first = Runner(device, link=link)
    with Runner(device, link=link) as second:
        first.close()
        assert second.where == str(link) and link.is_char_device()
    assert not link.is_symlink()
    link.write_text("mine")
    with pytest.raises(EmulatorError, match="cannot make the link"):
        Runner(device, link=link)
    assert link.read_text() == "mine"


def test_a_server_greets_each_client_and_drops_another_version():
    with Runner(create("vrpn", Scattered()), "127.0.0.1:0") as runner:
        host, port = runner.where.split(":")
        with (
            socket.create_connection((host, port), 30) as ours,
            socket.create_connection((host, port), 30) as newer,
        ):
            assert newer.recv(24, socket.MSG_WAITALL) == vrpn_wire.COOKIE
            newer.sendall(vrpn_wire.COOKIE.replace(b"07", b"08"))
            assert newer.recv(1) == b""
            ours.sendall(vrpn_wire.COOKIE)
            decoder = driver("vrpn")
            until(lambda: only(Pose, decoder.feed(ours.recv(4096))))
        with pytest.raises(EmulatorError, match="cannot listen"):
            Runner(runner.emulator, runner.where)


@pytest.mark.parametrize("kind", ["fastrak", "flock", "vrpn"])
def test_no_bytes_from_a_host_raise(kind):
    chance, device = random.Random(0), Cable(kind).device
    letters = b"OHlRexv0123456789,,,,\r\r.-nainfPCS\xf1\xf2\xff\x03\x23\x24LB@" + bytes(range(256))
    for step in range(400):
        device.receive(bytes(chance.choices(letters[: chance.choice([40, None])], k=30)), step * 20)
        device.tick(step * 20)


@pytest.mark.parametrize("kind", KINDS)
def test_the_printed_rig_puts_each_role_where_its_source_is(kind, tmp_path):
    is_serial = kind in ("fastrak", "flock")
    link = tmp_path / "port" if is_serial else None
    address = None if is_serial else f"127.0.0.1:{0 if kind == 'vrpn' else free_udp_port()}"
    result = run(kind, "--seconds", 0, *(("--link", link) if link else ("--address", address)))
    (tmp_path / "rig.toml").write_text(result.stdout)
    address, source = tomllib.loads(result.stdout)["device"][0].get("address"), Scattered()
    with (
        Runner(create(kind, source), address, link),
        Station(read_rig(tmp_path / "rig.toml"), print) as station,
    ):
        until(
            lambda: station.inputs(Inputs()) and all(role.sample for role in station.roles.values())
        )
    for sensor, role in enumerate(ROLES):
        assert_pose(
            Pose(role, *station.roles[role].sample), role, *source.pose(sensor, 0), 1e-3, 2e-3
        )


def test_the_command_serves_until_it_is_ended_and_removes_its_link(tmp_path):
    program = "import typer, xpy.cli.devices_emulate as it; typer.run(it.emulate)"
    flags = [
        "fastrak",
        "--link",
        tmp_path / "port",
        "--motion",
        MOTIONS / "wave.bvh",
        "--set",
        "baud=38400",
    ]
    with subprocess.Popen([sys.executable, "-c", program, *flags], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() == b"format = 1\n"
            with serial.Serial(str(tmp_path / "port"), 38400, timeout=30) as port:
                port.write(b"S")
                assert port.read(55).startswith(b"21S3F0")
        finally:
            child.terminate()
    assert child.returncode == 0
    assert not (tmp_path / "port").is_symlink()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("wand", 2, "wand"),
        ("flock --set birds=2", 2, "birds"),
        ("flock --set sensors=many", 2, "many"),
        ("fastrak --set rate=nan", 2, "rate"),
        ("fastrak --set baud=1234", 1, "1234"),
        ("flock --pattern jig", 2, "jig"),
        ("flock --motion absent.bvh", 1, "absent.bvh"),
        ("vrpn --address 127.0.0.1:x", 1, "HOST:PORT"),
    ],
)
def test_the_command_names_the_cause(arguments, status, cause):
    result = run(*arguments.split(), "--seconds", 0)
    assert result.exit_code == status
    assert cause in result.stderr


@pytest.mark.parametrize("name", PATTERNS)
def test_patterns_stay_within_the_emulated_transmitters_reach(name):
    poses = [
        Pattern(name).pose(*each) for each in itertools.product(range(4), np.arange(0, 8, 0.1))
    ]
    places = (
        np.array([pose.position for pose in poses])
        - create("flock", Scattered()).keys()["position"]
    )
    assert places[:, 1].min() > 0 and abs(places).max() < 72 * 0.0254
    assert [math.hypot(*pose.quaternion) for pose in poses] == pytest.approx([1] * len(poses))
    assert (len(set(poses)) == 4) == (name == "still")


def test_a_capture_walks_forward_at_a_persons_size():
    walk, still = Capture(MOTIONS / "stroll.bvh"), Capture(MOTIONS / "stroll.bvh", in_place=True)
    head, right, left, body = (walk.pose(sensor, 0.2) for sensor in range(4))
    assert 1.4 < head.position[2] < 1.8 and 0.7 < body.position[2] < 1.1
    assert left.position[0] < body.position[0] < right.position[0]
    assert from_quaternion(head.quaternion) == pytest.approx(np.eye(3), abs=0.3)
    assert walk.pose(3, 0.9).position[1] > 0.5
    assert abs(still.pose(3, 0.9).position[1]) < 0.1
    assert walk.pose(0, 0.2 + (len(walk.motion) - 1) / walk.motion.rate).position == pytest.approx(
        head.position
    )
