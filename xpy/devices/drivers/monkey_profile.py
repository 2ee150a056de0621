"""Reads a Monkey's profile: all that its maker did not publish."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from xpy.assets.files import AssetError, read_text
from xpy.devices.settings import suggest
from xpy.motion.retarget import PARTS

OURS = Path(__file__).with_name("monkey.toml")
CHANNELS = 40
HIGHEST = 1023

_REPLY_BITS = {"switches": 8, "mask": CHANNELS, "version": 1}


class Sensor(NamedTuple):
    channel: int
    part: int
    axis: int
    zero: float
    degrees: float


class Reply(NamedTuple):
    first: int
    size: int


class Profile(NamedTuple):
    commands: dict[str, bytes]
    speeds: dict[int, bytes]
    channels: range
    value_order: str
    low_bits: int
    time_order: str
    time_unit: float
    replies: dict[str, Reply]
    sensors: tuple[Sensor, ...]

    def mask(self, channels: Collection[int]) -> int:
        return sum(1 << self.channels[-1] - channel for channel in set(channels))


class Document:
    """A TOML file of format 1, whose faults are AssetErrors with a line."""

    def __init__(self, path: Path, tables: Collection[str]) -> None:
        self._path, self._text = path, read_text(path, 1 << 20)
        try:
            self.tables = tomllib.loads(self._text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            line = int(place.split()[1][:-1]) if place.startswith("line") else None
            raise AssetError(path, f"it is not TOML: {cause}", line) from None
        if self.tables.pop("format", None) != 1:
            raise self.fault("", "format", 'it must begin "format = 1", the one that xpy reads')
        for name, table in self.tables.items():
            if name not in tables or not isinstance(table, dict):
                raise self.fault("", name, f"there is no table [{name}]; {suggest(name, tables)}")

    def fault(self, table: str, key: str, cause: str) -> AssetError:
        top = re.search(rf"^\s*\[{table}\]", self._text, re.M)
        start = top.end() if top else 0
        found = re.compile(rf"""^[ \t]*[\["']?{re.escape(key)}\b""", re.M).search(self._text, start)
        at = found.start() if found else start
        return AssetError(self._path, cause, self._text.count("\n", 0, at) + 1)

    def channel(self, table: str, key: str, channels: range) -> int:
        if key not in map(str, channels):
            cause = f'"{key}" is no channel; they run from {channels[0]} to {channels[-1]}'
            raise self.fault(table, key, cause)
        return int(key)


def is_number(value: object, least: float = -1e9, most: float = 1e9) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and least <= value <= most


def read_profile(path: Path = OURS) -> Profile:
    """Raises AssetError."""
    tables = tomllib.loads(OURS.read_text("utf-8"))
    del tables["format"]
    document = Document(path, tables)
    for name, given in document.tables.items():
        if name in ("speeds", "sensors"):
            tables[name] = {}
        elif strange := [key for key in given if key not in tables[name]]:
            cause = f'[{name}] has no key "{strange[0]}"; {suggest(strange[0], tables[name])}'
            raise document.fault(name, strange[0], cause)
        tables[name] |= given
    records = tables["records"]
    for key, choices in (
        ("first_channel", (0, 1)),
        ("value_order", ("high", "low")),
        ("low_bits", range(3, 8)),
        ("time_order", ("high", "low")),
    ):
        if records[key] not in tuple(choices):
            raise document.fault("records", key, f"{key} is one of {', '.join(map(str, choices))}")
    if not is_number(records["time_unit"], 1e-9):
        raise document.fault("records", "time_unit", "time_unit is a number of seconds above 0")
    first = int(records["first_channel"])
    channels = range(first, first + CHANNELS)
    return Profile(
        _commands(document, tables["commands"]),
        _speeds(document, tables["speeds"]),
        channels,
        records["value_order"],
        int(records["low_bits"]),
        records["time_order"],
        records["time_unit"],
        _replies(document, tables["replies"]),
        _sensors(document, tables["sensors"], channels),
    )


def _bytes(value: object) -> bytes:
    """From text or a list of numbers; empty if it is neither."""
    try:
        if isinstance(value, list):
            return bytes(value)
        return value.encode("latin-1") if isinstance(value, str) else b""
    except (TypeError, ValueError):
        return b""


def _commands(document: Document, table: dict[str, Any]) -> dict[str, bytes]:
    commands = {name: _bytes(value) for name, value in table.items()}
    for name in document.tables.get("commands", ()):
        if len(commands[name]) != 2:
            raise document.fault("commands", name, f'{name} is two bytes, as in "RS" or [82, 83]')
        if same := [
            other for other in table if other != name and commands[other] == commands[name]
        ]:
            raise document.fault("commands", name, f"{name} has the same bytes as {same[0]}")
    return commands


def _speeds(document: Document, table: dict[str, Any]) -> dict[int, bytes]:
    if not table:
        raise document.fault("speeds", "speeds", "[speeds] is empty")
    for key, value in table.items():
        if not (re.fullmatch("[1-9][0-9]{2,6}", key) and _bytes(value)):
            raise document.fault("speeds", key, 'write a baud rate and its bytes, as in 9600 = "0"')
    return {int(key): _bytes(value) for key, value in table.items()}


def _replies(document: Document, table: dict[str, Any]) -> dict[str, Reply]:
    replies: dict[str, Reply] = {}
    for name, value in table.items():
        least = -(-_REPLY_BITS[name] // 7)
        match value:
            case {"first": int(first), "bytes": int(size), **rest} if (
                0x80 + CHANNELS < first <= 0xFF and least <= size <= 64 and not rest
            ):
                if any(first == other.first for other in replies.values()):
                    raise document.fault("replies", name, "two replies have the same first byte")
                replies[name] = Reply(first, size)
            case _:
                cause = f"{name} needs a `first` from 0xA9 to 0xFF, and `bytes` from {least} to 64"
                raise document.fault("replies", name, cause)
    return replies


def _sensors(document: Document, table: dict[str, Any], channels: range) -> tuple[Sensor, ...]:
    sensors: list[Sensor] = []
    # Ours keep their places in the mask when a copy only renumbers the channels.
    is_ours = "sensors" not in document.tables
    for key, value in table.items():
        channel = channels[int(key) - 1] if is_ours else document.channel("sensors", key, channels)
        if not isinstance(value, dict) or set(value) != {"part", "axis", "zero", "degrees"}:
            raise document.fault("sensors", key, "a sensor has a part, axis, zero and degrees")
        part, axis, zero, degrees = (value[name] for name in ("part", "axis", "zero", "degrees"))
        if part not in PARTS:
            cause = f'there is no part "{part}"; {suggest(str(part), PARTS)}'
        elif axis not in ("x", "y", "z"):
            cause = 'axis is "x", "y" or "z"'
        elif not (is_number(zero, 0, HIGHEST) and is_number(degrees) and degrees):
            cause = f"zero is a reading from 0 to {HIGHEST}, and degrees a number other than 0"
        elif (place := (PARTS.index(part), "xyz".index(axis))) in [it[1:3] for it in sensors]:
            cause = f"{part} already has a sensor for {axis}"
        else:
            sensors.append(Sensor(channel, *place, zero, degrees))
            continue
        raise document.fault("sensors", key, cause)
    return tuple(sensors)
