"""The Monkey's driver against its emulator, paced on a pseudo-terminal, and the paper's table."""

import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measuring import Result

from xpy.devices.emulators.monkey import MonkeyEmulator
from xpy.devices.emulators.runner import Runner
from xpy.devices.emulators.sources import Pattern
from xpy.devices.rig import read_rig
from xpy.devices.station import Station

# Records a second at 38,400 baud, from "Of Mice and Monkeys", section 2.2.
PAPER = {
    ("poll", 40): 24.94,
    ("poll", 20): 47.90,
    ("poll", 3): 49.96,
    ("stream", 40): 29.13,
    ("stream", 20): 53.43,
    ("stream", 3): 175.56,
}
_SECONDS = 2.5


def measure() -> Iterator[Result]:
    for (mode, count), rate in PAPER.items():
        channels = [1, 2, 3] if count == 3 else sorted(Random(0).sample(range(1, 41), count))
        ours = _rate(mode, channels)
        what = f"Monkey, {mode}ed, {count} channels: a record ({ours:.1f} a second)"
        yield Result(what, 1 / ours, 1 / rate, "the paper", 1)


def _rate(mode: str, channels: list[int]) -> float:
    """The switches are read meanwhile, as they are in a scene."""
    with Runner(MonkeyEmulator(Pattern())) as runner, TemporaryDirectory() as folder:
        (path := Path(folder, "rig.toml")).write_text(
            f'format = 1\n[[device]]\nname = "m"\ntype = "monkey"\nport = "{runner.where}"\n'
            f'baud = 38400\nmode = "{mode}"\nchannels = {channels}\n'
        )
        with Station(read_rig(path), print) as station:

            def next_record() -> tuple[float, int]:
                device, deadline = station.devices["m"], time.perf_counter() + 10
                before = device.records
                while device.records == before:
                    if station.drain() > deadline:
                        raise RuntimeError("the emulated Monkey sends no records")
                    station.rest(0.001)
                return time.perf_counter(), device.records

            start, first = next_record()
            station.rest(_SECONDS)
            station.drain()
            end, last = next_record()
    return (last - first) / (end - start)
