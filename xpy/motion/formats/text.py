"""What every text format here shares: limits, numbers, and the reporting of faults."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from xpy.assets.files import AssetError, decode
from xpy.assets.reading import read_asset
from xpy.geometry.arrays import Array
from xpy.motion.errors import count
from xpy.motion.motion import MAX_JOINT_FRAMES

MAX_BYTES = 2**30
MAX_JOINTS = 4096
MAX_DEPTH = 512
LARGEST = 1e15

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_RUN_TOGETHER = re.compile(r"(?<=[0-9.])(?=[-+])")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_MAX_WARNINGS = 20


class Source:
    """A file being read, and what has been odd about it so far."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []

    def text(self) -> str:
        try:
            text = decode(read_asset(self.path, MAX_BYTES))
        except UnicodeDecodeError:
            raise self.fault("it begins as Unicode text but is damaged or cut short") from None
        if (at := text.find("\0")) >= 0:
            raise self.fault("it is damaged, or is not plain text", text.count("\n", 0, at) + 1)
        return text

    def fault(self, cause: str, line: int | None = None) -> AssetError:
        return AssetError(self.path, cause, line)

    def warn(self, cause: str, line: int | None = None) -> None:
        if len(self.warnings) < _MAX_WARNINGS:
            self.warnings.append(str(self.fault(cause, line)))
        elif len(self.warnings) == _MAX_WARNINGS:
            self.warnings.append(str(self.fault("further warnings are left out")))

    def number(self, word: str, line: int) -> float:
        word = word.replace("−", "-")
        if not _NUMBER.fullmatch(word):
            hint = "; write a point for the comma" if _DECIMAL_COMMA.fullmatch(word) else ""
            raise self.fault(f"{quoted(word)} is not a number{hint}", line)
        if abs(number := float(word)) > LARGEST:
            raise self.fault(f"{quoted(word)} is larger than the limit of {LARGEST:g}", line)
        return number

    def numbers(self, words: Sequence[str], wanted: int, what: str, line: int) -> list[float]:
        """Exactly `wanted` numbers, parting any that have run together if that makes it so."""
        if len(words) == wanted:
            with suppress(ValueError):
                found = [float(word) for word in words]
                if math.hypot(*found) <= LARGEST and "_" not in "".join(words):
                    return found
        parted = _RUN_TOGETHER.sub(" ", " ".join(words)).split()
        if len(words) < len(parted) == wanted:
            self.warn("two numbers have run together; they were split at the sign", line)
            words = parted
        found = [self.number(word, line) for word in words]
        if len(found) != wanted:
            raise self.fault(f"{what} needs {count(wanted, 'number')}, but has {len(found)}", line)
        return found

    def check_size(self, frames: int, joints: int) -> None:
        if frames * joints > MAX_JOINT_FRAMES:
            raise self.fault(f"its joints times its frames pass the limit of {MAX_JOINT_FRAMES:,}")


def uncommented(line: str) -> str:
    """Without anything from a # that begins a word."""
    return _COMMENT.sub("", line)


def is_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word))


def quoted(word: str) -> str:
    shown = "".join(each if each.isprintable() else "?" for each in word[:40])
    return f'"{shown}{"..." * (len(word) > 40)}"'


def spelled(numbers: Iterable[float]) -> str:
    return " ".join(f"{number + 0.0:.12g}" for number in numbers)


def places_for(size: float) -> int:
    """Decimal places that keep lengths to a ten-millionth of `size`, and at least six."""
    return min(max(6, 7 - math.floor(math.log10(size))), 20) if size > 0 else 6


def filled(template: str, rows: Array, places: int) -> Iterator[str]:
    """The %-template once for each row, a block at a time, with no "-0.000000"."""
    step = max(1, 100_000 // max(1, rows.shape[1]))
    for start in range(0, len(rows), step):
        block = rows[start : start + step].round(places) + 0.0
        yield template * len(block) % tuple(block.ravel().tolist())
