"""Turns a mix down just before it would overload, and leaves it untouched otherwise."""

import numpy as np

from xpy.geometry.arrays import Array

ATTACK = 0.005
RELEASE = 0.5
"""Seconds that the gain would take to fall, and to rise, through its whole range."""


class Limiter:
    """It looks ahead by holding samples back, so what comes out is not shifted in time."""

    def __init__(self, rate: int) -> None:
        self._ahead = round(ATTACK * rate)
        self._rise = 1 / (RELEASE * rate)
        self._held: Array = np.zeros((0, 2))
        self._gain = 1.0

    def process(self, block: Array) -> Array:
        signal = np.concatenate([self._held, block])
        ready = max(len(signal) - self._ahead, 0)
        self._held = signal[ready:]
        if ready == 0 or (self._gain == 1 and abs(signal).max() <= 1):
            return signal[:ready]
        allowed = 1 / np.maximum(abs(signal).max(1), 1)
        allowed[0] = min(allowed[0], self._gain + self._rise)
        gain = _slewed(_slewed(allowed[::-1], 1 / self._ahead)[::-1], self._rise)[:ready]
        self._gain = round(float(gain[-1]), 9)
        return np.asarray(signal[:ready] * gain[:, None])

    def flush(self) -> Array:
        """What is still held back."""
        return self.process(np.zeros((self._ahead, 2)))


def _slewed(ceiling: Array, slope: float) -> Array:
    """The highest curve under `ceiling` that rises no faster than `slope`."""
    ramp = np.arange(len(ceiling)) * slope
    return np.asarray(np.minimum.accumulate(ceiling - ramp) + ramp)
