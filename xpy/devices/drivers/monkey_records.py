"""What a Monkey sends: tagged records and replies, each begun by a byte with the phasing bit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xpy.devices.driver import Channels, Fault
from xpy.devices.drivers.monkey_profile import CHANNELS, HIGHEST, Profile

TIME_BYTES = 4

_PIECE = re.compile(rb"[\x80-\xff][\x00-\x7f]*|[\x00-\x7f]+")
_TIME_WRAP = 1 << 7 * TIME_BYTES


class Answer(NamedTuple):
    name: str
    value: int


class Decoder:
    """There is no checksum, so a record is trusted only if all of it makes sense."""

    def __init__(self, profile: Profile, is_timed: bool) -> None:
        self.held = b""
        """The start of one record."""
        self._profile, self._is_timed = profile, is_timed
        self._names = {reply.first: name for name, reply in profile.replies.items()}
        self._sizes = {0x80 + n: 1 + 3 * n + TIME_BYTES * is_timed for n in range(CHANNELS + 1)}
        self._sizes |= {reply.first: 1 + reply.size for reply in profile.replies.values()}
        # A first read may begin in the middle of a record, which is no fault.
        self._is_adrift = True
        self._stamp: int | None = None

    def feed(self, data: bytes) -> Iterator[Channels | Answer | Fault]:
        for piece in _PIECE.findall(data):
            if piece[0] & 0x80:
                if self.held:
                    yield Fault("short record", "a record was cut short; check the cable")
                self.held, self._is_adrift = b"", False
            whole, self.held = self.held + piece, b""
            size = self._sizes.get(whole[0], 0)
            if len(whole) < size:
                self.held = whole
                continue
            if size:
                yield self._read(whole[:size])
            if len(whole) > size and not self._is_adrift:
                self._is_adrift = True
                yield Fault("noise", "bytes belong to no record; check the cable and `timestamps`")

    def _read(self, record: bytes) -> Channels | Answer | Fault:
        profile = self._profile
        if name := self._names.get(record[0]):
            return Answer(name, from_sevens(record[1:]))
        end = 1 + 3 * (record[0] & 0x7F)
        tags, highs, lows = (record[start:end:3] for start in (1, 2, 3))
        if profile.value_order == "low":
            highs, lows = lows, highs
        bits = profile.low_bits
        values = {tag: high << bits | low for tag, high, low in zip(tags, highs, lows, strict=True)}
        if values and (
            len(values) < len(tags)
            or max(tags) > CHANNELS
            or max(lows) >> bits
            or max(values.values()) > HIGHEST
        ):
            return Fault("bad record", "a record makes no sense; check the cable and the profile")
        return Channels(values, self._time(record[end:]) if self._is_timed else None)

    def _time(self, data: bytes) -> float:
        stamp = from_sevens(data if self._profile.time_order == "high" else data[::-1])
        if self._stamp is not None:
            # The lap that is nearest the last stamp.
            stamp += round((self._stamp - stamp) / _TIME_WRAP) * _TIME_WRAP
        self._stamp = stamp = stamp if stamp >= 0 else stamp % _TIME_WRAP
        return stamp * self._profile.time_unit


def from_sevens(data: bytes) -> int:
    return sum(byte << 7 * place for place, byte in enumerate(reversed(data)))
