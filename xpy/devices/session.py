"""One driver on one open wire: it carries bytes in, and acts out the driver's conversation."""

import math
import time
from functools import partial

from xpy.devices.driver import (
    Await,
    DeviceError,
    Discard,
    Driver,
    Fault,
    Read,
    Reading,
    Send,
    SetBaud,
    SetRts,
    Wait,
)
from xpy.devices.wires import Wire

_MAX_UNSENT = 65_536
_MAX_STEPS = 256
# A flood gets this much of the processor in one drain, and the rest of it waits.
_BUDGET_SECONDS = 0.008
_BATCH_BYTES, _BATCH_READS = 16_384, 64


class Session:
    def __init__(self, driver: Driver, wire: Wire, thorough: bool = True) -> None:
        """Unless it is `thorough`, the driver may skip all but each sensor's newest pose."""
        self.driver, self.wire = driver, wire
        self.received = 0
        self.step: Wait | Await | Read | Discard | None = None
        """What the conversation is waiting on."""
        self._decode = partial(Driver.skim, driver) if thorough else driver.skim
        self._talk = driver.converse()
        self._ended = False
        self._deadline = -math.inf
        self._reply = self._unsent = b""

    @property
    def due(self) -> float:
        """When the conversation next wants a turn."""
        if self._ended:
            return math.inf
        return self._deadline if isinstance(self.step, Wait | Discard) else -math.inf

    def drain(self, now: float, readings: list[Reading]) -> None:
        """Adds to `readings`, which so outlast the OSError or DeviceError that it may raise."""
        if self.step is None:
            self._converse(now, readings)
        began = None
        while self._take_batch(now, readings):
            began = began or time.thread_time()
            if time.thread_time() - began > _BUDGET_SECONDS:
                break
        self._converse(now, readings)

    def part(self) -> None:
        self._talk.close()
        self.wire.write(self._unsent + self.driver.farewell())

    def _take_batch(self, now: float, readings: list[Reading]) -> bool:
        """Whether more may be waiting."""
        chunks, limit = list[bytes](), self.received + _BATCH_BYTES
        try:
            for _ in range(_BATCH_READS):
                if (data := self.wire.read()) is None:
                    return False
                self.received += len(data)
                if data := self._past_reply(data, now, readings):
                    chunks.append(data)
                if self.received >= limit:
                    break
            return True
        finally:
            # A server's last words count too.
            if chunks:
                readings += self._decode(chunks)

    def _past_reply(self, data: bytes, now: float, readings: list[Reading]) -> bytes:
        """What the conversation leaves for the decoder."""
        while data and isinstance(step := self.step, Read):
            data = self._reply + data
            end = step.size
            if step.until and step.until in data[:end]:
                end = data.index(step.until) + len(step.until)
            self._reply, data = data[:end], data[end:]
            self._converse(now, readings, patient=True)
        return b"" if isinstance(self.step, Discard) else data

    def _converse(self, now: float, readings: list[Reading], patient: bool = False) -> None:
        """While `patient`, more bytes may be waiting, so no step's time runs out."""
        for _ in range(0 if self._ended else _MAX_STEPS):
            is_done, answer = self._outcome()
            if not is_done and (patient or now < self._deadline):
                break
            self.step, self._reply = None, b""
            try:
                step = self._talk.send(answer)
            except StopIteration:
                self._ended = True
                break
            if isinstance(step, Send):
                self._unsent += step.data
                self._flush()
            elif isinstance(step, SetBaud):
                self.wire.set_baud(step.baud)
            elif isinstance(step, SetRts):
                self.wire.set_rts(step.asserted)
            elif isinstance(step, Fault):
                readings.append(step)
            else:
                self.step, self._deadline = step, now + step.seconds
                # Each waits for at least one more drain, so that none can spin.
                patient = True
        self._flush()

    def _outcome(self) -> tuple[bool, object]:
        step, reply = self.step, self._reply
        if isinstance(step, Await):
            return (done := bool(step.done())), done
        if isinstance(step, Read):
            return len(reply) >= step.size or bool(step.until and reply.endswith(step.until)), reply
        return step is None, None

    def _flush(self) -> None:
        if self._unsent:
            self._unsent = self._unsent[self.wire.write(self._unsent) :]
        if len(self._unsent) > _MAX_UNSENT:
            raise DeviceError("it takes nothing that is sent to it")
