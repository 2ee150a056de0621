"""One direction of a serial line: bytes take time to cross it."""

import math
from collections import deque

_BITS = 10  # A start bit, eight of data and a stop bit.
_MOST_BYTES = 1 << 16
# Bytes are handed on in runs, as a UART's buffer does, which also spares the processor.
_RUN_SECONDS = 0.002


class Wire:
    def __init__(self) -> None:
        self.free = 0.0
        """When the last byte will have arrived."""
        self._runs: deque[tuple[float, bytes, int]] = deque()
        self._held = 0

    @property
    def due(self) -> float:
        return self._runs[0][0] if self._runs else math.inf

    def put(self, data: bytes, now: float, baud: int) -> None:
        """What does not fit is lost, as in an overrun."""
        data = data[: _MOST_BYTES - self._held]
        self._held += len(data)
        size = max(int(_RUN_SECONDS * baud / _BITS), 1)
        for start in range(0, len(data), size):
            run = data[start : start + size]
            self.free = max(self.free, now) + len(run) * _BITS / baud
            self._runs.append((self.free, run, baud))

    def take(self) -> tuple[bytes, int]:
        """The run that arrives at `due`, and the rate that it was sent at."""
        _, run, baud = self._runs.popleft()
        self._held -= len(run)
        return run, baud
