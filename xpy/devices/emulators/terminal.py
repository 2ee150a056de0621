"""A serial emulator on a pseudo-terminal, paced at its baud rate."""

import contextlib
import os
import random
import select
import termios
import tty
from pathlib import Path

from xpy.devices.emulators.base import Emulator, EmulatorError
from xpy.devices.emulators.wire import Wire

_BAUDS = {
    getattr(termios, name): int(name[1:])
    for name in dir(termios)
    if name[1:].isdigit() and name[0] == "B"
}
_SPEEDS = {baud: speed for speed, baud in _BAUDS.items() if baud}
# After a longer stall the device skips ahead, rather than sending all that it missed.
_MOST_BEHIND = 0.05


class Terminal:
    def __init__(self, emulator: Emulator, link: Path | None) -> None:
        if emulator.baud not in _SPEEDS:
            raise EmulatorError(f"{emulator.baud} is not a standard baud rate")
        self._emulator, self._link = emulator, link
        self._in, self._out = Wire(), Wire()
        self._noise = random.Random(0)
        self._clock = 0.0
        self._spoken_at: int | None = None
        # The host's end is held open too, so that hosts may come and go.
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        modes = termios.tcgetattr(self._far)
        modes[4] = modes[5] = _SPEEDS[emulator.baud]
        termios.tcsetattr(self._far, termios.TCSANOW, modes)
        os.set_blocking(self._near, False)
        self.where = self._name = os.ttyname(self._far)
        if link:
            try:
                if link.is_symlink() and _is_terminal(link.readlink(), self._name):
                    link.unlink()
                link.symlink_to(self._name)
            except OSError as error:
                self.close()
                raise EmulatorError(f"cannot make the link {link}: {error.strerror}") from None
            self.where = str(link.absolute())

    def wait(self, seconds: float) -> None:
        select.select([self._near], [], [], seconds)

    def step(self, now: float) -> float:
        device, host = self._emulator, self._listen(now)
        self._clock = max(self._clock, now - _MOST_BEHIND)
        while (due := self._due()) <= now:
            # Each thing happens at its own time, so that a late wake costs the line nothing.
            self._clock = max(self._clock, due)
            baud = device.baud
            if due == self._out.due:
                self._deliver(*self._out.take(), host)
            elif due == self._in.due:
                run, sent_at = self._in.take()
                # At the wrong rate the device sees only framing errors.
                if sent_at == baud:
                    self._out.put(device.receive(run, self._clock), self._clock, baud)
            else:
                self._out.put(device.tick(self._clock), self._clock, baud)
                if self._due() <= due:
                    return now + 0.001
        return due

    def close(self) -> None:
        with contextlib.suppress(OSError):
            if self._link and str(self._link.readlink()) == self._name:
                self._link.unlink()
        os.close(self._near)
        os.close(self._far)

    def _due(self) -> float:
        return min(self._out.due, self._in.due, max(self._emulator.due, self._out.free))

    def _listen(self, now: float) -> int:
        """Reads what the host has sent, and gives its baud rate."""
        try:
            data = os.read(self._near, 4096)
        except BlockingIOError:
            data = b""
        host = _BAUDS.get(termios.tcgetattr(self._far)[5]) or 1
        if data:
            # A terminal drains at once, so a host may change its rate before we read its
            # last words at the old one.
            baud = self._emulator.baud
            self._in.put(data, now, baud if self._spoken_at == baud else max(host, 300))
            self._spoken_at = host
        elif host != self._spoken_at:
            self._spoken_at = None
        return host

    def _deliver(self, run: bytes, baud: int, host: int) -> None:
        if host != baud:
            run = self._noise.randbytes(max(len(run) * min(host, 2 * baud) // baud, 1))
        # With nobody reading, bytes fall off the end of the cable.
        with contextlib.suppress(BlockingIOError):
            os.write(self._near, run)


def _is_terminal(target: Path, ours: str) -> bool:
    """Whether a link was left by an earlier emulator, and so may be replaced."""
    return str(target).rstrip("0123456789") == ours.rstrip("0123456789")
