"""What a ray or a sweep finds."""

from collections.abc import Iterable
from struct import Struct

import numpy as np

from xpy.geometry.arrays import Array

_NUMBERS = Struct("8d")


class Hit:
    """Where a ray or a moving solid first meets a surface."""

    # Its numbers stay packed until they are asked for, since unpacking them all would take a good
    # part of the time that a ray does.
    __slots__ = ("_packed",)
    _packed: bytes

    @property
    def fraction(self) -> float:
        """Of the way, from 0 to 1."""
        return float(_NUMBERS.unpack(self._packed)[0])

    @property
    def entity(self) -> int:
        return int(_NUMBERS.unpack(self._packed)[1])

    @property
    def point(self) -> Array:
        return np.array(_NUMBERS.unpack(self._packed)[2:5])

    @property
    def normal(self) -> Array:
        """Of length 1, out of the solid that was met. A sheet's faces what met it."""
        return np.array(_NUMBERS.unpack(self._packed)[5:])

    def __repr__(self) -> str:
        names = "fraction", "entity", "point", "normal"
        return f"Hit({', '.join(f'{name}={getattr(self, name)}' for name in names)})"


def make_hit(fraction: float, entity: int, point: Iterable[float], normal: Iterable[float]) -> Hit:
    hit = Hit()
    hit._packed = _NUMBERS.pack(fraction, entity, *point, *normal)  # noqa: SLF001
    return hit
