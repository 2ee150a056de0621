"""Trackers: how fresh a pose is when it is used, and what listening costs.

Every device is in a process of its own, on loopback, as a real one would not share our lock.
"""

import mmap
import socket
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measuring import Result

from xpy import Inputs
from xpy.devices.rig import read_rig
from xpy.devices.station import Station

_RATE, _SENSORS = 240, 12
_FRAME, _WORK = 1 / 60, 0.011
_FRAMES = 180

_SENDER = """
import mmap, socket, struct, sys, time
file = open(sys.argv[2], "r+b")
sent, wire = mmap.mmap(file.fileno(), 8), socket.socket(type=socket.SOCK_DGRAM)
start = time.perf_counter()
for n in range(1, 100_000):
    time.sleep(max(start + n / int(sys.argv[3]) - time.perf_counter(), 0))
    body = f"[0 1][{n} {time.time() % 1000 * 1000:.3f} 0 0 0 0][1 0 0 0 1 0 0 0 1]"
    wire.sendto(f"fr {n}\\r\\n6d 1 {body}\\r\\n".encode(), ("127.0.0.1", int(sys.argv[1])))
    struct.pack_into("q", sent, 0, n)
"""


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        yield from _freshness(Path(folder))
        for kind in ("vrpn", "dtrack", "vmc"):
            yield _cost(kind, Path(folder))


def _freshness(folder: Path) -> Iterator[Result]:
    """Each record holds its number as x and its time as y. The sender counts those it has sent."""
    port, counter, rig = _free_port(socket.SOCK_DGRAM), folder / "sent", folder / "rig.toml"
    counter.write_bytes(bytes(8))
    device = f'name = "art"\ntype = "dtrack"\naddress = "127.0.0.1:{port}"'
    rig.write_text(f'format = 1\n[[device]]\n{device}\n[roles]\nhead = "art:0"')
    uses: dict[str, list[tuple[bool, float]]] = {"step": [], "draw": []}
    with (
        _child("-c", _SENDER, str(port), str(counter), str(_RATE)),
        Station(read_rig(rig), _warn) as station,
        counter.open("rb") as file,
        mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ) as sent,
    ):
        _await_poses(station)
        for _frame in _frames(station):
            for use, found in uses.items():
                (newest,) = struct.unpack_from("q", sent)
                if use == "step":
                    head = station.inputs(Inputs()).visitors[0].samples["head"]
                else:
                    head = station.head() or head
                number, sent_at, _ = head.position
                found.append((round(number * 1000) < newest, (time.time() - sent_at) % 1000))
                if use == "step":
                    _work()
    for use, found in uses.items():
        stale = sum(is_stale for is_stale, _ in found)
        what = f"{use}s that missed a record, with {_WORK * 1000:g} ms of Python a frame"
        yield Result(what, stale, 1, f"none of {len(found)}", 0, f"{use}s")
        age = statistics.median(age for _, age in found)
        yield Result(f"median age of the head at a {use}", age, 1 / _RATE, "a record's period", 1)


def _cost(kind: str, folder: Path) -> Result:
    """All that a frame spends on devices: draining twice, and a role for every sensor."""
    address = f"127.0.0.1:{_free_port(socket.SOCK_STREAM if kind == 'vrpn' else socket.SOCK_DGRAM)}"
    flags = ("--address", address, "--set", f"sensors={_SENSORS}", "--set", f"rate={_RATE}")
    with _child(
        "-c", "from xpy.cli import main; main()", "devices", "emulate", kind, *flags
    ) as child:
        device = "".join(takewhile(lambda line: line != "[roles]\n", child.stdout))
        (rig := folder / "rig.toml").write_text(device)
        with Station(read_rig(rig), _warn, thorough=True) as station:
            sensors = _await_poses(station)
            tracks = station.devices[kind].tracks.values()
            before, began = sum(track.count for track in tracks), time.perf_counter()
            for _ in islice(_frames(station), 60):
                station.drain()
            rate = (sum(track.count for track in tracks) - before) / (time.perf_counter() - began)
        names = ["head", "wand", *(f"part{n}" for n in range(_SENSORS - 2))]
        roles = (f'{name} = "{kind}:{key}"\n' for name, key in zip(names, sensors, strict=True))
        rig.write_text(f"{device}[roles]\n{''.join(roles)}")
        with Station(read_rig(rig), _warn) as station:
            _await_poses(station)
            spent, start = 0.0, time.perf_counter()
            for _ in _frames(station):
                began = time.thread_time()
                station.inputs(Inputs())
                station.head()
                spent += time.thread_time() - began
            # An emulator that falls behind is to flatter nothing.
            seconds = (time.perf_counter() - start) * min(rate / (_SENSORS * _RATE), 1)
    what = f"processor time for a second of {_SENSORS} {kind} sensors at {_RATE} Hz"
    return Result(what, spent / seconds, 1, "a core", 0.05)


def _frames(station: Station) -> Iterator[None]:
    for _ in range(_FRAMES):
        end = time.perf_counter() + _FRAME
        yield
        station.rest(end - time.perf_counter())


def _work() -> None:
    end = time.perf_counter() + _WORK
    while time.perf_counter() < end:
        pass


def _await_poses(station: Station) -> list[str]:
    """Gives the sensors."""
    (device,) = station.devices.values()
    for _ in range(1000):
        station.rest(0.01)
        station.drain()
        if any(track.count > 20 for track in device.tracks.values()):
            return [key for key, track in device.tracks.items() if key and track.sample]
    raise RuntimeError(f"{device.spec.name} sent no poses")


def _warn(text: str) -> None:
    print(text, file=sys.stderr)


def _free_port(kind: socket.SocketKind) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def _child(*arguments: str) -> Iterator[Any]:
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.terminate()
