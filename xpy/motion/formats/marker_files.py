"""Reads and writes marker files: lines of `name joint x y z`, and then END."""

import re
from collections.abc import Iterator

import numpy as np

from xpy.motion.errors import MotionError
from xpy.motion.formats.text import Source, is_number, quoted, spelled, uncommented
from xpy.motion.markers import Markers
from xpy.motion.skeleton import Skeleton

MAX_MARKERS = 16384

_WORD = re.compile(r"\S+")


def read_markers(source: Source, skeleton: Skeleton | None) -> Markers:
    found: dict[str, tuple[str, list[float], int]] = {}
    lines = source.text().rstrip().split("\n")
    ended = 0
    for line, text in enumerate(lines, 1):
        if not (fields := _fields(uncommented(text))):
            continue
        name = fields[0]
        if ended:
            source.warn(f"this comes after the END on line {ended}, and was left out", line)
            break
        if name == "END" or [field.upper() for field in fields] == ["END"]:
            ended = line
            continue
        if not found and [field.lower() for field in fields] == ["name", "joint", "x", "y", "z"]:
            continue
        if len(fields) != 5:
            raise source.fault('expected "name joint x y z", as in "LELBI LeftElbow -1 0 0"', line)
        offset = source.numbers(fields[2:], 3, name, line)
        if name in found:
            raise source.fault(f"there is already a {quoted(name)}, on line {found[name][2]}", line)
        if len(found) == MAX_MARKERS:
            raise source.fault(f"it has more markers than the limit of {MAX_MARKERS:,}", line)
        try:
            joint = skeleton.labels[skeleton.index(fields[1])] if skeleton else fields[1]
        except MotionError as error:
            raise source.fault(str(error), line) from None
        found[name] = joint, offset, line
    if not found:
        raise source.fault("it has no markers", ended or None)
    if not ended:
        source.warn("it has no END line, so it may have been cut short", len(lines))
    joints, offsets, _ = zip(*found.values(), strict=True)
    return Markers(tuple(found), joints, np.array(offsets), tuple(source.warnings))


def _fields(text: str) -> list[str]:
    """A joint's name may hold spaces, and a spreadsheet may have put commas between the five."""
    for mark in ",;":
        cells = [cell.strip().strip('"') for cell in text.split(mark)]
        if len(cells) == 5 and (is_number(cells[2]) or not any(cells[1:]) or cells[2] == "x"):
            return cells if any(cells[1:]) else cells[: bool(cells[0])]
    words = list(_WORD.finditer(text))
    if len(words) <= 5:
        return [word[0] for word in words]
    return [words[0][0], text[words[1].start() : words[-4].end()], *(w[0] for w in words[-3:])]


def marker_text(markers: Markers) -> Iterator[str]:
    for name, joint, offset in zip(markers.names, markers.joints, markers.offsets, strict=True):
        if name.split() != [name] or name == "END" or name.startswith("#"):
            raise MotionError(f"a marker file cannot hold a marker called {quoted(name)}")
        yield f"{name} {joint} {spelled(float(f'{each:.6g}') for each in offset.round(9))}\n"
    yield "END\n"
