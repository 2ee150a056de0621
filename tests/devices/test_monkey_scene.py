"""From emulators on real pseudo-terminals, through a rig, into a scene."""

import time

import numpy as np

import needs
import xpy
from playing import Play
from xpy.devices.emulators.monkey import MonkeyEmulator
from xpy.devices.emulators.runner import Runner
from xpy.devices.emulators.sources import Pattern
from xpy.devices.rig import read_rig
from xpy.devices.station import Station


class Foot(Pattern):
    down = 0

    def buttons(self, now):
        return self.down


def test_a_monkey_poses_the_ready_scene_and_outlives_a_pulled_cable(studio):
    port, foot = studio.folder / "port", Foot("wave")
    text = (needs.ROOT / "scenes/rigs/monkey.toml").read_text()
    rig = read_rig(studio.write("rig.toml", text.replace("/dev/ttyUSB0", str(port))))
    play = Play(xpy.load(needs.ROOT / "scenes/11-monkey.xp"))

    def until(done):
        deadline = time.monotonic() + 60
        while not done():
            assert time.monotonic() < deadline
            play.records += play.world.step(station.inputs(xpy.Inputs())).records
            station.rest(0.01)

    def is_waving():
        figure = play["figure"]
        hand, elbow = (figure.rig.find(it) for it in ("rightHand", "rightLowerArm"))
        return np.subtract(*figure.joint_matrices[[hand, elbow], 2, 3]) > 0.15

    with Station(rig, lambda text: None) as station:
        assert not is_waving()
        with Runner(MonkeyEmulator(foot), link=port) as runner:
            until(is_waving)
            assert runner.emulator.baud == 38400
            foot.down = 1
            until(lambda: play["studio"].count)
        until(lambda: not play["studio"].connected)
        assert play.times("studio.lost") and is_waving()
        with Runner(MonkeyEmulator(Pattern("still")), link=port):
            until(lambda: play["studio"].connected and not is_waving())
    assert play.faults == []


def test_the_example_rig_is_sound():
    assert list(read_rig(needs.ROOT / "scenes/rigs/monkey.toml").devices) == ["monkey"]
