import pytest

from xpy.devices.driver import Buttons, Driver, Pose, Sticks
from xpy.devices.drivers.vrpn_wire import COOKIE
from xpy.devices.emulators.base import create
from xpy.devices.emulators.sources import Pattern
from xpy.devices.registry import driver_class


@pytest.mark.parametrize("kind", ["vrpn", "dtrack", "vmc"])
def test_skimming_skips_old_poses_and_keeps_the_newest_and_every_press(kind):
    emulator, cls = create(kind, Pattern(clicks=True)), driver_class(kind)
    hasty, thorough = cls(), cls()
    greeting = emulator.tick(0) + emulator.receive(COOKIE, 0)
    assert hasty.feed(greeting) == thorough.feed(greeting)
    counts, presses = [0, 0], set()
    for batch in range(12):
        chunks = [emulator.tick(batch * 1.4 + n * 0.2) for n in range(7)]
        states = []
        for side, found in enumerate((hasty.skim(chunks), Driver.skim(thorough, chunks))):
            counts[side] += sum(isinstance(each, Pose) for each in found)
            newest = {(type(r), r.sensor): r for r in found if type(r) in (Pose, Buttons, Sticks)}
            states.append((newest, {n for r in found if type(r) is Buttons for n in r.down}))
        assert states[0] == states[1]
        presses |= states[0][1]
    assert presses == {1, 2, 3, 4} and 0 < counts[0] < counts[1] / 2
