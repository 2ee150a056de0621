"""VRPN's framing over TCP, which is the same in both directions."""

import struct
from collections.abc import Callable

from xpy.devices.driver import Fault, Reading

COOKIE = b"vrpn: ver. 07.38  0".ljust(24, b"\0")
NAMES_SENDER, NAMES_TYPE = -1, -2
POSE = "vrpn_Tracker Pos_Quat"
BUTTON, BUTTONS = "vrpn_Button Change", "vrpn_Button States"
ANALOG = "vrpn_Analog Channel"
TEXT, PING, PONG = (f"vrpn_Base {each}_message" for each in ("text", "ping", "pong"))
LONGEST_NAME = 95

_HEADER = struct.Struct(">IIIiiI")
_LONGEST = 64000
_MOST_IDS = 2000
# The sizes that a payload may have. Only these types can end a hunt for the next message.
_SIZES = {
    POSE: range(64, 65),
    BUTTON: range(8, 9),
    BUTTONS: range(4, 4 * 257 + 1, 4),
    ANALOG: range(8, 8 * 129 + 1, 8),
    PING: range(1),
    PONG: range(1),
}
DAMAGE = Fault("damaged", "bytes that are no VRPN message, or numbers that make no sense")


def message(sender: int, kind: int, payload: bytes = b"", now: float = 0) -> bytes:
    header = _HEADER.pack(24 + len(payload), int(now), int(now % 1 * 1e6), sender, kind, 0)
    return header + payload + bytes(-len(payload) % 8)


def naming(kind: int, number: int, name: str) -> bytes:
    text = name.encode() + b"\0"
    return message(number, kind, struct.pack(">I", len(text)) + text)


class Stream:
    """What the other side sends, with its ids turned into its names."""

    def __init__(self) -> None:
        self.cookie = b""
        self.senders: dict[int, str] = {}
        self._types: dict[int, str] = {}
        self._posers: dict[bytes, str] = {}
        """The sender of a pose that has this length, pair of ids and sensor."""
        self._held = b""
        self._is_lost = False

    @property
    def is_compatible(self) -> bool:
        return self.cookie[:14] == COOKIE[:14]

    def feed(
        self,
        data: bytes,
        read: Callable[[str, str, bytes], list[Reading] | None],
        newest: dict[bytes, tuple[str, bytes]] | None = None,
    ) -> list[Reading]:
        """`read` takes a sender, a type and a payload, and gives None if that is damaged.

        With `newest`, the last pose of each sensor that has been read before goes there instead.
        """
        data, at, found = self._held + data, 0, list[Reading]()
        while len(data) - at >= 24:
            if newest is not None and not self._is_lost and len(data) - at >= 88:
                key = data[at : at + 4] + data[at + 12 : at + 20] + data[at + 24 : at + 28]
                if (name := self._posers.get(key)) is not None:
                    newest[key], at = (name, data[at + 24 : at + 88]), at + 88
                    continue
            if data.startswith(COOKIE[:11], at):
                self.cookie, self.senders, self._types = data[at : at + 24], {}, {}
                self._posers.clear()
                at, self._is_lost = at + 24, False
                continue
            length, _, micros, sender, kind, _ = _HEADER.unpack_from(data, at)
            end = at + length + -length % 8
            readings: list[Reading] | None = None
            if micros <= 1_000_000 and self._is_likely(length - 24, sender, kind):
                if end > len(data):
                    break
                payload = data[at + 24 : at + length]
                if kind < 0:
                    readings = [] if self._learn(sender, kind, payload) else None
                else:
                    readings = read(self.senders[sender], self._types[kind], payload)
                    if readings and self._types[kind] == POSE and len(self._posers) < _MOST_IDS:
                        key = data[at : at + 4] + data[at + 12 : at + 20] + payload[:4]
                        self._posers[key] = self.senders[sender]
            if readings is None:
                found += [] if self._is_lost else [DAMAGE]
                at, self._is_lost = at + 1, True
            else:
                found += readings
                at, self._is_lost = end, False
        self._held = data[at:]
        return found

    def _is_likely(self, size: int, sender: int, kind: int) -> bool:
        if kind in (NAMES_SENDER, NAMES_TYPE):
            return 4 < size <= 260 and 0 <= sender < _MOST_IDS
        if kind >= 0 and not (kind in self._types and sender in self.senders):
            return False
        if sizes := _SIZES.get(self._types.get(kind, "")):
            return size in sizes
        return kind >= -5 and not self._is_lost and 0 <= size <= _LONGEST - 24

    def _learn(self, number: int, kind: int, payload: bytes) -> bool:
        if kind < NAMES_TYPE:
            return True
        if int.from_bytes(payload[:4]) != len(payload) - 4 or payload[-1]:
            return False
        self._posers.clear()
        table = self.senders if kind == NAMES_SENDER else self._types
        table[number] = payload[4:-1].decode(errors="replace")
        return True
