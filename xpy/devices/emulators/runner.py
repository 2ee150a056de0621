"""Serves an emulator in real time, on this thread or on one of its own."""

import math
import threading
import time
from pathlib import Path
from typing import Protocol, Self

from xpy.devices.emulators.base import Emulator, EmulatorError

_LONGEST_WAIT = 0.02


class Port(Protocol):
    where: str

    def wait(self, seconds: float) -> None:
        """Returns early if the host sends anything."""

    def step(self, now: float) -> float:
        """Moves bytes both ways, and gives the time of the next thing to do."""

    def close(self) -> None: ...


class Runner:
    """Opens a pseudo-terminal or socket at once. As a context manager, it serves on a thread.

    `address` is where a TCP device listens (port 0 takes a free one) or a UDP device sends.
    `link` is made a symbolic link to the terminal, whose own name changes from run to run.
    """

    def __init__(
        self, emulator: Emulator, address: str | None = None, link: Path | None = None
    ) -> None:
        self.emulator = emulator
        self._port = _open(emulator, address, link)
        self.where = self._port.where
        """The terminal's path, or HOST:PORT."""
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def keys(self) -> dict[str, object]:
        """What a rig's [[device]] needs besides its name and type."""
        if self.emulator.transport == "serial":
            return {"port": self.where, "baud": self.emulator.baud, **self.emulator.keys()}
        return {"address": self.where, **self.emulator.keys()}

    def run(self, seconds: float = math.inf) -> None:
        start = time.monotonic()
        while not self._stop.is_set() and (now := time.monotonic() - start) < seconds:
            due = self._port.step(now)
            self._port.wait(min(max(due - (time.monotonic() - start), 0), _LONGEST_WAIT))

    def close(self) -> None:
        """To the host, the cable is pulled out."""
        if self._stop.is_set():
            return
        self._stop.set()
        if self._thread:
            self._thread.join()
        self._port.close()

    def __enter__(self) -> Self:
        self._thread = threading.Thread(target=self.run, name="emulator", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _open(emulator: Emulator, address: str | None, link: Path | None) -> Port:
    if emulator.transport == "serial":
        if address:
            raise EmulatorError("a serial device takes no address")
        try:
            from xpy.devices.emulators.terminal import Terminal
        except ImportError:
            raise EmulatorError("this system has no pseudo-terminals") from None
        return Terminal(emulator, link)
    from xpy.devices.emulators.sockets import Sender, Server

    if link:
        raise EmulatorError("only a serial device has a terminal to link to")
    return (Server if emulator.transport == "tcp" else Sender)(emulator, address or "")
