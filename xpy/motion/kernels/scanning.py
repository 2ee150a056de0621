"""Reads rows of plain decimal numbers from bytes."""

from typing import Any

import numpy as np

from xpy.geometry.arrays import Array
from xpy.geometry.kernels import kernel

_TENS = np.array([float(10**power) for power in range(309)])
_TAB, _LF, _CR, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n\r +-.0e"


@kernel(inline="always")
def _digits(text: Array, at: Any, whole: Any) -> tuple[Any, Any]:
    """Unsigned, because a signed index costs a test for a negative one at every byte."""
    digit = np.uint64(text[at] - _ZERO)
    while digit < np.uint64(10):
        whole, at = whole * np.uint64(10) + digit, at + np.uint64(1)
        digit = np.uint64(text[at] - _ZERO)
    return at, whole


@kernel(nogil=True)
def scan_rows(text: Array, size: int, rows: Array, row: int, largest: float) -> tuple[int, int]:
    """Fills `rows` from `row` on, from `size` bytes that end in a line break.

    Gives the rows now filled and the bytes used. It stops at the start of the first line that
    is anything but blank or one whole row, or for which there is no room.
    """
    zero, one = np.uint64(0), np.uint64(1)
    at, line, column, width = zero, zero, 0, rows.shape[1]
    while at < np.uint64(size):
        byte = text[at]
        if byte <= _SPACE:
            at += one
            if (byte == _LF) | (byte == _CR):
                if column and column != width:
                    break
                row, column, line = row + (column > 0), 0, at
            elif (byte != _SPACE) & (byte != _TAB):
                break
            continue
        sign = 1.0 - 2.0 * (byte == _MINUS)
        start = at + np.uint64((byte == _MINUS) | (byte == _PLUS))
        at, whole = _digits(text, start, zero)
        digits, places = np.int64(at - start), np.int64(0)
        if text[at] == _POINT:
            point = at + one
            at, whole = _digits(text, point, whole)
            places = np.int64(at - point)
        digits += places
        number = float(np.int64(whole))
        if digits > 18:
            number = 0.0
            for index in range(start, at):
                if text[index] != _POINT:
                    number = number * 10 + (text[index] - _ZERO)
        if text[at] > _SPACE:
            if text[at] | 32 != _E:
                break
            byte = text[at + one]
            start = at + one + np.uint64((byte == _MINUS) | (byte == _PLUS))
            at, exponent = _digits(text, start, zero)
            if at == start or at - start > np.uint64(4) or text[at] > _SPACE:
                break
            places += np.int64(exponent) if byte == _MINUS else -np.int64(exponent)
        if not digits or abs(places) > 308:
            break
        number = number / _TENS[places] if places >= 0 else number * _TENS[-places]
        if column == width or row == len(rows) or number > largest:
            break
        rows[row, column] = sign * number
        column += 1
        at += np.uint64(text[at] == _SPACE)
    return row, int(np.int64(line))
