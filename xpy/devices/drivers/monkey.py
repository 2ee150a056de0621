"""Digital Image Design's Monkey, a posable figure with a sensor in each joint.

Its channels are the readings as they are tagged. A live one also gives a posture, from channel 64.
"""

import math
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

from xpy.assets.files import AssetError
from xpy.devices.driver import (
    Await,
    Buttons,
    Channels,
    Conversation,
    DeviceError,
    Driver,
    Fault,
    Reading,
    Send,
    SetBaud,
    Setting,
    SettingError,
    Step,
    Wait,
)
from xpy.devices.drivers.monkey_posture import Steadier, posture, read_rest, write_rest
from xpy.devices.drivers.monkey_profile import CHANNELS, OURS, read_profile
from xpy.devices.drivers.monkey_records import TIME_BYTES, Answer, Decoder
from xpy.motion.retarget import POSTURE_CHANNELS

SWITCHES = 8

_SWITCH_SECONDS = 1 / 30
# A foot that brushes the switch must not undo a calibration, so it must be held.
_REST_SECONDS = 1.5
_LONGEST_BITS = 10 * (1 + 3 * CHANNELS + TIME_BYTES)
# Noise does not make so many whole records in a row.
_SURE_RECORDS = 3
_DEAF = Fault(
    "deaf",
    "it streams but takes no commands, so it is read as it is, without its switches; "
    "check the profile, and the cable's TX",
)


class Monkey(Driver):
    type_name, transport = "monkey", "serial"
    first_derived = POSTURE_CHANNELS.start

    baud = Setting(38400, "The speed that it is told to use.")
    mode = Setting("stream", "Whether it sends unasked.", choices=("stream", "poll"))
    timestamps = Setting(False, "Whether each record has the controller's time.")
    channels = Setting[tuple[int, ...]]((), "Those to report, if not all that the profile uses.")
    jitter = Setting(2.0, "A still sensor's reading may wander by this much.", low=0, high=100)
    profile = Setting("", "A file to use in place of our commands and channel map.")
    rest = Setting("", "The file that keeps its calibration.")
    rest_switch = Setting(8, "Held for two seconds, it calibrates.", low=1, high=SWITCHES)

    def __init__(self, given: Mapping[str, object] | None = None, folder: Path = Path()) -> None:
        super().__init__(given, folder)
        key = "profile"
        try:
            self._profile = profile = read_profile(folder / self.profile if self.profile else OURS)
            key = "rest"
            self._rest = read_rest(folder / self.rest, profile) if self.rest else {}
        except AssetError as error:
            raise SettingError(key, str(error)) from None
        if self.baud not in profile.speeds:
            speeds = ", ".join(map(str, sorted(profile.speeds)))
            raise SettingError("baud", f"baud: it is one of {speeds}, not {self.baud}")
        if not set(self.channels) <= set(known := profile.channels):
            raise SettingError("channels", f"channels: they run from {known[0]} to {known[-1]}")
        self.version: int | None = None
        """What the controller says that it is."""
        self._mask = profile.mask(self.channels or [it.channel for it in profile.sensors])
        self._decoder, self._steadier = Decoder(profile, self.timestamps), Steadier(self.jitter)
        self._answers: dict[str, int] = {}
        self._is_starting = self._is_live = self._is_stale = False
        self._overheard = 0
        """Whole records in a row, while it is being started."""
        self._size: int | None = None
        """That of the record that has come in this round, if one has."""
        # A driver has no clock, so these count the least time that its rounds can have taken.
        self._time, self._heard, self._rest_due = 0.0, 0.0, _REST_SECONDS

    def feed(self, data: bytes) -> list[Reading]:
        readings: list[Reading] = []
        for item in self._decoder.feed(data):
            if isinstance(item, Answer):
                self._answers[item.name] = item.value
            # Until the speed is settled, what looks like a record may be noise.
            if self._is_starting:
                if isinstance(item, Channels):
                    self._overheard += bool(item.values)
                else:
                    self._overheard = 0
                continue
            if isinstance(item, Channels):
                readings += self._take_record(item)
            elif isinstance(item, Fault):
                self._is_stale = True
                readings.append(item)
            elif item.name == "switches":
                readings += self._take_switches(item.value)
        return readings

    def converse(self) -> Conversation:
        self._is_starting = True
        speed = yield from self._find(self.baud)
        if speed:
            yield from self._start(speed)
        self._is_starting, self._is_live = False, True
        if not speed:
            yield _DEAF
            return
        timed = "_timed" * self.timestamps
        if self.mode == "stream":
            yield self._command(f"stream{timed}")
        else:
            yield self._command("polled")
        while True:
            if self._is_stale:
                # A lost record of changes is never repeated, but a new mask brings a whole one.
                self._is_stale = False
                yield self._set_mask()
            self._size = None
            if self.mode == "stream":
                yield self._command("switches")
                yield Wait(_SWITCH_SECONDS)
                self._time += _SWITCH_SECONDS
            else:
                yield from self._poll(f"poll{timed}")
            if self._size is not None:
                self._heard = self._time
            elif self._time - self._heard > self.patience:
                # A controller that has restarted answers for its switches, but no longer streams.
                raise DeviceError("it has stopped sending postures")

    def farewell(self) -> bytes:
        return self._profile.commands["halt"]

    def _start(self, speed: int) -> Conversation:
        yield self._command("reset")
        yield Wait(0.05)
        if not (speed := (yield from self._find(speed))):
            raise DeviceError("it stops answering once it is reset; check the profile")
        if speed != self.baud:
            yield self._command("set_speed", self._profile.speeds[self.baud])
            yield Wait(0.1)
            if not (yield from self._answers_at(self.baud)):
                raise DeviceError(f"it answers at {speed} baud, but will not go to {self.baud}")
        yield self._set_mask()
        if not (yield from self._ask("mask", self.baud)) or self._answers["mask"] != self._mask:
            raise DeviceError("it did not take the channel mask; check the profile")

    def _find(self, first: int) -> Generator[Step, Any, int]:
        """The speed at which it answers, or 0 if it streams on at `baud` whatever it is told."""
        for speed in dict.fromkeys([first, *self._profile.speeds]):
            answers = yield from self._answers_at(speed)
            is_streaming = not answers and speed == self.baud and self._overheard
            # A cable that was put back just now has missed the first try.
            if answers or (is_streaming and (yield from self._answers_at(speed))):
                self.version = self._answers["version"]
                return speed
            if is_streaming:
                self._overheard = 0
                if (yield Await(lambda: self._overheard >= _SURE_RECORDS, 1.0)):
                    return 0
        raise DeviceError("it answers at no speed; check the cable, the power and the profile")

    def _answers_at(self, speed: int) -> Generator[Step, Any, bool]:
        yield SetBaud(speed)
        yield self._command("halt")
        return (yield from self._ask("version", speed))

    def _ask(self, name: str, speed: int) -> Generator[Step, Any, bool]:
        yield Wait(0.005)
        self._answers.pop(name, None)
        yield self._command(name)
        return bool((yield Await(lambda: name in self._answers, 0.12 + _LONGEST_BITS / speed)))

    def _poll(self, name: str) -> Conversation:
        # The switches' reply crosses the line while the next poll is on its way.
        yield self._command(name, self._profile.commands["switches"])
        seconds = 0.1 + _LONGEST_BITS / self.baud
        yield Await(lambda: self._size is not None, seconds)
        self._time += seconds if self._size is None else (50 + 30 * self._size) / self.baud

    def _command(self, name: str, data: bytes = b"") -> Send:
        return Send(self._profile.commands[name] + data)

    def _set_mask(self) -> Send:
        return self._command("set_mask", self._mask.to_bytes(CHANNELS // 8, "big"))

    def _take_record(self, record: Channels) -> list[Reading]:
        self._size = len(record.values)
        if not self._is_live:
            return [record]
        if any(channel not in self._profile.channels for channel in record.values):
            return [Fault("numbering", "its channels are not numbered as first_channel says")]
        if self._steadier.take(record.values):
            record = record._replace(values={**record.values, **self._posture()})
        return [record]

    def _take_switches(self, bits: int) -> list[Reading]:
        down = frozenset(n + 1 for n in range(SWITCHES) if bits >> n & 1)
        readings: list[Reading] = [Buttons(None, down)]
        if self.rest_switch not in down:
            self._rest_due = self._time + _REST_SECONDS
        elif self._time >= self._rest_due and self.rest and self._steadier.values:
            self._rest_due = math.inf
            self._rest |= self._steadier.values
            readings.append(Channels(self._posture()))
            try:
                write_rest(self.folder / self.rest, self._rest)
            except AssetError as error:
                readings.append(Fault("calibration", f"it will not be remembered: {error}"))
        return readings

    def _posture(self) -> dict[int, float]:
        return posture(self._profile, self._steadier.values, self._rest)
