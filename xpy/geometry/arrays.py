"""The array and vector types that every layer shares."""

from itertools import count
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Vector: TypeAlias = tuple[float, float, float]

_keys = count(1)


def new_key() -> int:
    """A number that no other mesh, image, sound or revision in this process has."""
    return next(_keys)
