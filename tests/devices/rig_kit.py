"""A driver that is a real plugin, and a site on real wires whose clock the test owns."""

import os
import select
import socket
import time
from contextlib import ExitStack
from textwrap import dedent

import pytest

from xpy import Inputs
from xpy.devices.registry import driver_class, type_names
from xpy.devices.rig import read_rig
from xpy.devices.settings import SettingError
from xpy.devices.station import Station

PLUGIN = '''
from xpy.devices.driver import *

class Lines(Driver):
    """Each line is a reading, written in Python."""
    type_name, transport = "lines", "serial"
    greet, hasty = Setting(False), Setting(False)
    _tail = b""

    def feed(self, data):
        *lines, self._tail = (self._tail + data).split(b"\\n")
        names = {**globals(), "nan": float("nan")}
        return [eval(line[1:], names) for line in lines if line.startswith(b">")]

    def converse(self):
        if self.greet:
            yield from (SetRts(True), Discard(0.1), Send(b"who?"))
            if (yield Read(9, 0.5, b"!")) != b"me!":
                raise DeviceError("it gives no name")
            yield from (SetBaud(9600), Wait(1), Send(b"go"))
            if not (yield Await(lambda: self._tail == b"ok", 0.5)):
                yield Fault("late", "no ok")

    def skim(self, chunks):
        found = super().skim(chunks)
        return found[-1:] if self.hasty else found

    def farewell(self):
        return b"bye"

class Tcp(Lines):
    transport = "tcp"

class Udp(Lines):
    transport = "udp"
'''
ENTRIES = "lines = kit_lines:Lines\ntcp = kit_lines:Tcp\nudp = kit_lines:Udp\nodd = kit_lines:Pose"


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def line(*readings):
    return "".join(f">{each}\n" for each in readings).encode()


class Cable:
    """A pseudo-terminal behind a name that lasts."""

    def __init__(self, path):
        self.path = path
        self.far, self.near = os.openpty()
        path.symlink_to(os.ttyname(self.near))

    def send(self, data):
        """Returns once it can be read."""
        os.write(self.far, data)
        assert select.select([self.near], [], [], 20)[0]

    def heard(self, seconds=0):
        return os.read(self.far, 999) if select.select([self.far], [], [], seconds)[0] else b""

    def close(self):
        if self.path.is_symlink():
            self.path.unlink()
            os.close(self.far)
            os.close(self.near)


class Site:
    thorough = False

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.now, self.said, self.channels = 0.0, [], {}

    def write(self, text):
        (path := self.folder / "rig.toml").write_text("format = 1\n" + dedent(text))
        return path

    def open(self, text):
        rig = read_rig(self.write(text))
        self.station = Station(rig, self.said.append, lambda: self.now, self.thorough)
        self.stack.enter_context(self.station)
        return self.step(0)

    def plug(self):
        self.cable = Cable(self.folder / "port")
        self.stack.callback(self.cable.close)
        return self.cable

    def serial(self, keys="", roles='head = "it:0"'):
        device = f'[[device]]\nname = "it"\ntype = "lines"\nport = "./port"\n{keys}'
        return self.open(f"{device}\n[roles]\n{dedent(roles)}")

    def step(self, seconds=0.05, inputs=None):
        """The threads that open and close wires take none of the test's time."""
        self.now += seconds
        for _ in range(2):
            for device in self.station.devices.values():
                device.link.settle(20)
            self.station.drain()
        made = self.station.inputs(inputs or Inputs())
        self.visitor = made.visitors[0] if made.visitors else None
        self.channels |= made.channels
        return self

    def wait(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.step()
        return self

    def until(self, done):
        """Waits for the kernel, with the test's clock stopped."""
        deadline = time.monotonic() + 20
        while not done():
            assert time.monotonic() < deadline, self.said
            time.sleep(0.001)
            self.step(0)
        return self

    def say(self, *readings, seconds=0.05):
        self.cable.send(line(*readings))
        return self.step(seconds)

    def at(self, role="head"):
        return role in self.visitor.samples and self.visitor.samples[role].position


@pytest.fixture(name="site")
def site_fixture(tmp_path, monkeypatch):
    if not hasattr(os, "openpty"):
        pytest.skip("needs pseudo-terminals")
    (tmp_path / "kit_lines.py").write_text(PLUGIN)
    (info := tmp_path / "kit-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: kit\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[xpy.devices]\n{ENTRIES}\n")
    monkeypatch.syspath_prepend(tmp_path)
    with ExitStack() as stack:
        yield Site(tmp_path, stack)


def test_an_installed_package_adds_types_of_device(site):
    assert driver_class("lines")({"greet": "yes"}).greet is True
    assert {"fastrak", "lines"} <= set(type_names())
    with pytest.raises(SettingError, match="not a Driver"):
        driver_class("odd")
