"""Reads the numbers on many lines of a text file at once."""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from xpy.assets.files import decode
from xpy.assets.models.draft import Draft
from xpy.geometry.arrays import Array

_SPACE, _NEWLINE = b" \n"
_PLAIN = bytes.maketrans(b"\t\v\f", b"   ")
_TYPOGRAPHY = {"\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u3000": " ", "\u2212": "-"}
# How Windows programs print "not a number".
_NOT_A_NUMBER = re.compile(rb"[-+]?(1\.#[a-z]+\d*|nan\(\w*\))", re.IGNORECASE)


def plain_text(data: bytes, draft: Draft) -> bytes:
    """UTF-8 with "\\n" after every line, ordinary spaces, and no indentation."""
    try:
        text = decode(data)
    except UnicodeDecodeError:
        raise draft.cut_short() from None
    if not text.isascii():
        for fancy, plain in _TYPOGRAPHY.items():
            text = text.replace(fancy, plain)
    data = text.rstrip("\0").encode().translate(_PLAIN)
    if b"\0" in data:
        raise draft.damaged("it is not plain text", data.count(b"\n", 0, data.index(0)) + 1)
    return re.sub(rb"\n +", b"\n", data).lstrip(b" ") + b"\n"


class Lines:
    """The lines of what `plain_text` gives. A row is a line's number, from 0."""

    def __init__(self, text: bytes, draft: Draft) -> None:
        self._text, self._draft = text, draft
        self._bytes = np.frombuffer(text, np.uint8)
        self._ends = np.flatnonzero(self._bytes == _NEWLINE) + 1
        self._starts = np.append(0, self._ends[:-1])
        self._initials = self._bytes[self._starts] | 0x20

    def __len__(self) -> int:
        return len(self._ends)

    @property
    def last(self) -> int:
        """The number, from 1, of the last line that is not blank."""
        return self._text.rstrip().count(b"\n") + 1

    def rows(self, keyword: str) -> Array:
        """Those that begin with that word, in either case."""
        rows = np.flatnonzero(self._initials == ord(keyword[0]))
        for place, letter in enumerate(keyword[1:], 1):
            rows = rows[self._bytes[self._starts[rows] + place] | 0x20 == ord(letter)]
        return np.asarray(rows[self._bytes[self._starts[rows] + len(keyword)] <= _SPACE])

    def rests(self, keyword: str) -> Iterator[tuple[int, str]]:
        """Each row that begins with that word, and what follows the word."""
        for row in self.rows(keyword).tolist():
            rest = self._text[self._starts[row] + len(keyword) : self._ends[row]]
            yield row, rest.decode().strip()

    def text(self, rows: Array, skip: int = 0) -> bytes:
        """Those lines together, without their first `skip` letters or their comments."""
        chosen = np.zeros(len(self), bool)
        chosen[rows] = True
        keep = chosen.repeat(self._ends - self._starts)
        for place in range(skip):
            keep[self._starts[rows] + place] = False
        text = self._bytes[keep].tobytes()
        return re.sub(rb"(?<!1\.)#.*", b"", text) if b"#" in text else text

    def numbers(self, text: bytes, rows: Array, kind: type = float) -> Array:
        """All the numbers in the text of those rows."""
        if b"," in text:
            # Some exporters write the decimal comma of their country.
            text = re.sub(rb",(?=\d)", b".", text).replace(b",", b" ")
        if not text or text.isspace():
            return np.zeros(0, kind)
        with suppress(ValueError, DeprecationWarning), warnings.catch_warnings(action="error"):
            numbers: Array = np.fromstring(text, kind, sep=" ")
            if len(numbers) == np.count_nonzero(_word_starts(np.frombuffer(text, np.uint8))):
                return numbers
        each = zip(rows.tolist(), text.split(b"\n"), strict=False)
        return np.fromiter(
            (self._number(word, row, kind) for row, line in each for word in line.split()), kind
        )

    def table(self, keyword: str, least: int, most: int) -> Array:
        """`most` numbers from each line that begins with that word; NaN where it has fewer."""
        rows = self.rows(keyword)
        text = self.text(rows, len(keyword))
        numbers, counts = self.numbers(text, rows), words_by_line(text)
        if len(short := rows[counts < least]):
            how = f'"{keyword}" needs {least} numbers after it'
            raise self._draft.damaged(how, int(short[0]) + 1)
        if len(rows) and (counts == counts[0]).all() and counts[0] >= most:
            return numbers.reshape(len(rows), -1)[:, :most]
        table, starts = np.full((len(rows), most), np.nan), counts.cumsum() - counts
        for column in range(most):
            has = counts > column
            table[has, column] = numbers[starts[has] + column]
        return table

    def _number(self, word: bytes, row: int, kind: type) -> float:
        with suppress(ValueError):
            if kind is float:
                return math.nan if _NOT_A_NUMBER.fullmatch(word) else float(word)
            if float(word).is_integer() and abs(float(word)) < 2**53:
                return float(word)
        shown = "".join(c for c in word[:24].decode(errors="replace") if c.isprintable())
        wanted = "number" if kind is float else "whole number"
        raise self._draft.damaged(f'"{shown}" is not a {wanted}', row + 1)


def words_by_line(text: bytes) -> Array:
    """How many words each line has."""
    data = np.frombuffer(text.replace(b", ", b"  "), np.uint8)
    before = np.flatnonzero(_word_starts(data)).searchsorted(np.flatnonzero(data == _NEWLINE))
    return np.diff(before, prepend=0)


def _word_starts(data: Array) -> Array:
    starts = data > _SPACE
    starts[1:] &= data[:-1] <= _SPACE
    return starts
