"""A table of arrays whose rows are handed out and taken back."""

import numpy as np
from numpy.typing import ArrayLike


class Rows:
    """Each column becomes an attribute. Growing replaces the arrays, so hold on to none."""

    def __init__(self, **blank: ArrayLike) -> None:
        self.count = 0
        """No row from here on has been used."""
        self._blank = {name: np.asarray(value) for name, value in blank.items()}
        self._capacity = 0
        self._free: list[int] = []
        self._grow()

    def take(self) -> int:
        if self._free:
            return self._free.pop()
        if self.count == self._capacity:
            self._grow()
        self.count += 1
        return self.count - 1

    def give_back(self, row: int) -> None:
        for name, blank in self._blank.items():
            getattr(self, name)[row] = blank
        self._free.append(row)

    def _grow(self) -> None:
        used, self._capacity = self._capacity, max(2 * self._capacity, 64)
        for name, blank in self._blank.items():
            column = np.empty((self._capacity, *blank.shape), blank.dtype)
            column[used:] = blank
            if used:
                column[:used] = getattr(self, name)
            setattr(self, name, column)
