"""Reads the messages in an OSC datagram, or in several laid end to end."""

import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

_BUNDLE = b"#bundle\0"
_POSE = re.compile(rb"([^\0]+)\0{1,4}(,sfffffff)\0\0\0([^\0]*)\0")
_SEVEN = struct.Struct(">7f")
_NUMBERS = {"i": ">i", "f": ">f", "h": ">q", "d": ">d", "t": ">Q", "c": ">I", "r": ">I", "m": ">I"}


class Message(NamedTuple):
    address: str
    types: str
    arguments: list[Any]


def messages(data: bytes) -> Iterator[Message | None]:
    """None stands for damage. Bundles are stepped into, so no depth of them costs anything."""
    at = 0
    while at < len(data):
        if data.startswith(_BUNDLE, at):
            at += 16
            continue
        if data.startswith(b"/", at):
            try:
                message, at = _message(data, at)
            except (ValueError, struct.error):
                yield None
                return
            yield message
            continue
        start, at = at + 4, at + 4 + int.from_bytes(data[at : at + 4])
        if data.startswith(_BUNDLE, start):
            at = start
        elif at > len(data) or not data.startswith(b"/", start):
            yield None
            return
        else:
            try:
                yield _message(data[start:at], 0)[0]
            except (ValueError, struct.error):
                yield None


def _message(data: bytes, at: int) -> tuple[Message, int]:
    # Nearly all are a name and seven floats, which can be read at a stroke.
    if (match := _POSE.match(data, at)) and (match.start(2) - at) % 4 == 0:
        address, name = match[1].decode(errors="replace"), match[3].decode(errors="replace")
        at = match.start(3) + len(match[3]) // 4 * 4 + 4
        return Message(address, "sfffffff", [name, *_SEVEN.unpack_from(data, at)]), at + 28
    address, at = _text(data, at)
    types, at = _text(data, at) if data.startswith(b",", at) else (",", at)
    arguments: list[Any] = []
    for kind in types[1:]:
        if kind in _NUMBERS:
            arguments += struct.unpack_from(_NUMBERS[kind], data, at)
            at += struct.calcsize(_NUMBERS[kind])
        elif kind in "sS":
            text, at = _text(data, at)
            arguments.append(text)
        elif kind == "b":
            (size,) = struct.unpack_from(">I", data, at)
            arguments.append(data[at + 4 : at + 4 + size])
            at += 4 + size + -size % 4
        elif kind not in "TFNI[]":
            raise ValueError
    return Message(address, types[1:], arguments), at


def _text(data: bytes, at: int) -> tuple[str, int]:
    size = data.index(0, at) - at
    return data[at : at + size].decode(errors="replace"), at + size // 4 * 4 + 4
