import numpy as np

from assets.samples import close
from xpy.geometry.colors import to_linear, to_srgb


def test_known_values():
    close(to_linear([-1, 0, 0.02, 0.5, 1]), [0, 0, 0.001548, 0.214041, 1])


def test_every_byte_comes_back():
    levels = np.arange(256) / 255
    close(to_srgb(to_linear(levels)), levels)
