"""Authors and image files give sRGB colours; light adds up in linear ones."""

import numpy as np
from numpy.typing import ArrayLike

from xpy.geometry.arrays import Array


def to_linear(srgb: ArrayLike) -> Array:
    c = np.maximum(srgb, 0.0)
    return np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: ArrayLike) -> Array:
    c = np.maximum(linear, 0.0)
    return np.where(c <= 0.0031308, c * 12.92, 1.055 * c ** (1 / 2.4) - 0.055)
