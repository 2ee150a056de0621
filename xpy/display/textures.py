"""Images as Panda's textures."""

from functools import cache
from typing import Any, Literal
from weakref import WeakValueDictionary

import numpy as np
from panda3d import core

from xpy.assets.image import Image
from xpy.assets.material import Wrap
from xpy.geometry.arrays import Array
from xpy.geometry.colors import to_linear, to_srgb

Encoding = Literal["plain", "srgb", "premultiplied"]

_Sampler = core.SamplerState
_WRAPS = {"repeat": _Sampler.WM_repeat, "clamp": _Sampler.WM_clamp, "mirror": _Sampler.WM_mirror}


class Upload:
    """An image on the graphics card, for as long as something holds this. v runs downward."""

    def __init__(self, image: Image, encoding: Encoding) -> None:
        height, width = image.pixels.shape[:2]
        bgra = np.take(image.pixels, [2, 1, 0, 3], axis=2)
        if encoding == "premultiplied" and bgra[..., 3].min() < 255:
            bgra[..., :3] = _products()[bgra[..., 3:], bgra[..., :3]]
        layout = core.Texture.F_rgba8 if encoding == "plain" else core.Texture.F_srgb_alpha
        self.texture = core.Texture("image")
        self.texture.setup_2d_texture(width, height, core.Texture.T_unsigned_byte, layout)
        self.texture.default_sampler = sampler(("repeat", "repeat"), smooth=True)
        self.texture.set_ram_image(bgra.reshape(-1))


class Textures:
    """Uploads each image once, however many things show it."""

    def __init__(self) -> None:
        self._uploads: WeakValueDictionary[tuple[int, Encoding], Upload] = WeakValueDictionary()

    def get(self, image: Image, encoding: Encoding) -> Upload:
        upload = self._uploads.get((image.key, encoding))
        if upload is None:
            upload = self._uploads[image.key, encoding] = Upload(image, encoding)
        return upload


def sampler(wrap: tuple[Wrap, Wrap], smooth: bool) -> Any:
    state = _Sampler()
    state.wrap_u, state.wrap_v = (_WRAPS[way] for way in wrap)
    state.magfilter = _Sampler.FT_linear if smooth else _Sampler.FT_nearest
    state.minfilter = (
        _Sampler.FT_linear_mipmap_linear if smooth else _Sampler.FT_nearest_mipmap_linear
    )
    # Drivers blur magnified pixels too once anisotropy is on.
    state.anisotropic_degree = 8 if smooth else 1
    return state


@cache
def _products() -> Array:
    """[alpha, colour] multiplied in linear light, so that clear pixels leave no fringe."""
    levels = np.arange(256) / 255
    return (to_srgb(np.outer(levels, to_linear(levels))) * 255).round().astype(np.uint8)
