"""Helps the tests of the trackers' drivers and emulators."""

import random
import re
import time
from functools import cache

import numpy as np

import needs
from xpy.devices.driver import Fault, Pose
from xpy.devices.emulators import sources
from xpy.devices.emulators.base import create
from xpy.devices.registry import driver_class
from xpy.devices.session import Session
from xpy.geometry.rotations import from_quaternion

_class_of = cache(driver_class)


def driver(kind, **settings):
    return _class_of(kind)(settings)


def capture(name):
    return needs.shared(f"data/devices/{name}").read_bytes()


def host_commands(name):
    """Pairs of a time and bytes."""
    found = re.findall(r"([\d.]+)s  ((?:[0-9a-f]{2} )+) ", capture(name).decode())
    return [(float(at), bytes.fromhex(text)) for at, text in found]


def only(kind, readings):
    return [each for each in readings if isinstance(each, kind)]


def fed(decoder, pieces):
    return [reading for piece in pieces for reading in decoder.feed(piece)]


def however_split(kind, data, **settings):
    """The readings, having checked that all but the faults are the same for any size of read."""
    whole, chance = driver(kind, **settings).feed(data), random.Random(1)
    cuts = [range(size, len(data), size) for size in (1, 2, 3, 7, 31, 64)]
    cuts += [sorted(chance.sample(range(1, len(data)), min(len(data) // 3, 40))) for _ in range(10)]
    for places in cuts:
        pieces = [data[a:b] for a, b in zip([0, *places], [*places, len(data)], strict=True)]
        split = fed(driver(kind, **settings), pieces)
        assert [r for r in split if type(r) is not Fault] == [
            r for r in whole if type(r) is not Fault
        ]
    return whole


def assert_pose(pose, sensor, position, quaternion, metres=1e-6, turn=2e-4):
    assert pose.sensor == sensor
    np.testing.assert_allclose(pose.position, position, atol=metres, rtol=0)
    np.testing.assert_allclose(
        from_quaternion(pose.orientation), from_quaternion(quaternion), atol=turn
    )


@cache
def _scattered(sensor):
    chance = np.random.default_rng(sensor)
    turn = chance.normal(size=4)
    place = chance.uniform((-0.8, -0.9, 0.6), (0.8, -0.2, 2))
    return sources.Pose(tuple(place.tolist()), tuple((turn / np.linalg.norm(turn)).tolist()))


class Scattered(sources.Source):
    """Each sensor keeps a place and a turn of its own, with no symmetry to hide a wrong sign."""

    down, stick = 0, (0.25, -0.5)

    def pose(self, sensor, now):
        return _scattered(sensor)

    def buttons(self, now):
        return self.down

    def axes(self, now):
        return self.stick


class Cable:
    """Joins a driver to its emulator, through the real session, on a clock of its own."""

    def __init__(self, kind, keys=None, **settings):
        self.source = Scattered()
        self.device = create(kind, self.source, settings)
        self.now, self.sent, self.rts, self._arriving = 0.0, b"", [], []
        self.plug(kind, **(keys or {}))

    def plug(self, kind, **keys):
        self.session = Session(driver(kind, **keys), self)

    def run(self, seconds):
        readings, end = [], self.now + seconds
        while self.now < end:
            self.now += 0.01
            if self.device.due <= self.now:
                self._arriving.append(self.device.tick(self.now))
            self.session.drain(self.now, readings)
        return readings

    def check(self, readings, sensors, metres=1e-3, turn=2e-3):
        """`sensors` are the device's names for the source's."""
        newest = {pose.sensor: pose for pose in only(Pose, readings)}
        assert set(newest) == set(sensors)
        assert only(Fault, readings) == []
        origin = self.device.keys().get("position", 0)
        for number, sensor in enumerate(sensors):
            place, quaternion = self.source.pose(number, 0)
            assert_pose(
                newest[sensor], sensor, np.subtract(place, origin), quaternion, metres, turn
            )

    def read(self):
        return self._arriving.pop(0) if self._arriving else None

    def write(self, data):
        self.sent += data
        self._arriving.append(self.device.receive(data, self.now))
        return len(data)

    def set_baud(self, baud):
        """Bytes cross it at any speed."""

    def set_rts(self, asserted):
        self.rts.append(asserted)


def until(is_done, seconds=30):
    """The limit only ends a test that has failed."""
    end = time.monotonic() + seconds
    while not (result := is_done()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.005)
    return result
