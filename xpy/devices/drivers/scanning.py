"""Finds short records in a serial stream that may hold noise and broken records."""

import re
from collections.abc import Callable

from xpy.devices.driver import Fault, Reading


class Scanner:
    """`pattern` matches a record of at most `longest` bytes. `damage` is told for all else."""

    def __init__(self, pattern: bytes, longest: int, damage: Fault) -> None:
        self._search = re.compile(pattern, re.DOTALL).search
        self._longest, self._damage = longest, damage
        self._held = b""
        self._is_lost = False

    def join_midway(self) -> None:
        """The next bytes may be the end of a record, which is no damage."""
        self._held, self._is_lost = b"", True

    def feed(self, data: bytes, read: Callable[[re.Match[bytes]], list[Reading]]) -> list[Reading]:
        """`read` gives nothing for a false record, and the search goes on from its second byte."""
        data, found = self._held + data, list[Reading]()
        end = at = 0
        while match := self._search(data, at):
            if readings := read(match):
                if match.start() > end and not self._is_lost:
                    found.append(self._damage)
                found += readings
                end = at = match.end()
                self._is_lost = False
            else:
                at = match.start() + 1
        keep = max(at, len(data) - self._longest + 1)
        if keep > end and not self._is_lost:
            found.append(self._damage)
            self._is_lost = True
        self._held = data[keep:]
        return found
