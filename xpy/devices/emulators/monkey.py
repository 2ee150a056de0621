"""A Monkey's controller, speaking as a profile says."""

import math
import random
from pathlib import Path

from xpy.assets.files import AssetError
from xpy.devices.drivers.monkey_posture import COARSE
from xpy.devices.drivers.monkey_profile import CHANNELS, HIGHEST, OURS, read_profile
from xpy.devices.drivers.monkey_records import TIME_BYTES
from xpy.devices.emulators.base import Emulator, EmulatorError, within
from xpy.devices.emulators.monkey_posing import Poser
from xpy.devices.emulators.sources import Source
from xpy.motion import MotionError

# Hardware 1.0, firmware 2.0.
_VERSION = 1 << 21 | 2 << 7
_SHORTEST_PERIOD = 0.002
_PRESS_SECONDS = 0.3


class MonkeyEmulator(Emulator):
    """`presses` is a list such as "1@2 8@5-8": switch 1 at 2 s, and switch 8 from 5 s to 8 s.

    With `changes` above 0, a record has only the channels that have moved by that much.
    """

    def __init__(
        self,
        source: Source,
        baud: int = 9600,
        jitter: int = 1,
        changes: int = 0,
        presses: str = "",
        profile: str = "",
        seed: int = 0,
    ) -> None:
        super().__init__(source)
        within("jitter", jitter, 0, 100)
        within("changes", changes, 0, HIGHEST)
        try:
            self._profile = read_profile(Path(profile or OURS))
            self._poser = Poser(self._profile, source)
        except (AssetError, MotionError) as error:
            raise EmulatorError(str(error)) from None
        if baud not in self._profile.speeds:
            speeds = ", ".join(map(str, sorted(self._profile.speeds)))
            raise EmulatorError(f"baud must be one of {speeds}, not {baud}")
        self.baud, self._jitter, self._changes, self._file = baud, jitter, changes, profile
        self._presses = [_press(word) for word in presses.replace(",", " ").split()]
        self._names = {data: name for name, data in self._profile.commands.items()}
        self._random, self._held = random.Random(seed), b""
        self._sent: dict[int, int] = {}
        self._reset(0)

    def keys(self) -> dict[str, object]:
        speeds = self._profile.speeds
        keys: dict[str, object] = {"baud": max(self.baud, 38400 if 38400 in speeds else 0)}
        return keys | ({"profile": str(Path(self._file).absolute())} if self._file else {})

    def receive(self, data: bytes, now: float) -> bytes:
        held, answer = self._held + data, b""
        while len(held) >= 2:
            name, after = self._names.get(held[:2], ""), held[2:]
            size = {"set_mask": CHANNELS // 8, "": -1}.get(name, 0)
            if name == "set_speed":
                codes = [it for it in self._profile.speeds.values() if after.startswith(it)]
                size = len(codes[0]) if codes else max(map(len, self._profile.speeds.values()))
            if len(after) < size:
                break
            # What is no command is passed over a byte at a time, which finds the next that is.
            answer += self._obey(name, after[:size], now) if name else b""
            held = held[2 + size :]
        self._held = held
        return answer

    def tick(self, now: float) -> bytes:
        record = self._record(now, self._is_timed)
        self.schedule(now, _SHORTEST_PERIOD)
        return record

    def _obey(self, name: str, data: bytes, now: float) -> bytes:
        match name:
            case "reset":
                self._reset(now)
            case "stream" | "stream_timed":
                self.due, self._is_timed, self._sent = now, name == "stream_timed", {}
            case "polled" | "halt":
                self.due, self._sent = math.inf, {}
            case "poll" | "poll_timed":
                return self._record(now, name == "poll_timed")
            case "set_mask":
                self._mask, self._sent = int.from_bytes(data, "big"), {}
            case "set_speed":
                speeds = {code: speed for speed, code in self._profile.speeds.items()}
                self.baud = speeds.get(data, self.baud)
            case _:
                values = {"switches": self._switches(now), "mask": self._mask, "version": _VERSION}
                first, size = self._profile.replies[name]
                return bytes([first]) + _sevens(values[name], size)
        return b""

    def _reset(self, now: float) -> None:
        self.due, self._began, self._is_timed = math.inf, now, False
        self._mask = (1 << CHANNELS) - 1
        self._sent = {}

    def _switches(self, now: float) -> int:
        down = {number for number, start, end in self._presses if start <= now < end}
        return self.source.buttons(now) & 0xFF | sum(1 << number - 1 for number in down)

    def _record(self, now: float, is_timed: bool) -> bytes:
        profile, readings, body = self._profile, self._poser.readings(now), bytearray()
        for channel in profile.channels:
            if not self._mask >> profile.channels[-1] - channel & 1:
                continue
            noise = self._random.randint(-self._jitter, self._jitter)
            value = min(max(round(readings.get(channel, 0)) + noise, 0), HIGHEST)
            value -= 0 if COARSE <= value <= HIGHEST - COARSE else value % 2
            if channel not in self._sent or abs(value - self._sent[channel]) >= self._changes:
                self._sent[channel] = value
                pair = divmod(value, 1 << profile.low_bits)
                body += bytes([channel, *(pair if profile.value_order == "high" else pair[::-1])])
        stamp = _sevens(int((now - self._began) / profile.time_unit), TIME_BYTES * is_timed)
        stamp = stamp if profile.time_order == "high" else stamp[::-1]
        return bytes([0x80 + len(body) // 3]) + body + stamp


def _sevens(number: int, size: int) -> bytes:
    return bytes(number >> 7 * place & 0x7F for place in reversed(range(size)))


def _press(word: str) -> tuple[int, float, float]:
    number, _, times = word.partition("@")
    start, _, end = times.partition("-")
    try:
        press = int(number), float(start), float(end) if end else float(start) + _PRESS_SECONDS
    except ValueError:
        raise EmulatorError(f'a press is SWITCH@SECONDS, as in "1@2.5", not "{word}"') from None
    within("a switch", press[0], 1, 8)
    return press
