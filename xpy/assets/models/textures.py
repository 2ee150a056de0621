"""Finds and reads the files that a model names."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np

from xpy.assets.files import AssetError, find_file
from xpy.assets.image import MAX_IMAGE_BYTES, Image
from xpy.assets.models.draft import Draft
from xpy.assets.reading import read_asset
from xpy.geometry.arrays import Array

MAX_TEXTURE_PIXELS = 2**29

_FOLDERS = ("textures", "texture", "tex", "maps", "images", "../textures")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".tif", ".tiff", ".bmp", ".webp")


def find_near(folder: Path, name: str, other_suffixes: Sequence[str] = ()) -> Path | None:
    """The file that `name` meant on the machine where the model was made."""
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part]
    if not parts:
        return None
    # On Windows, a name that begins with two slashes would be looked for on the network.
    places = [] if name.startswith("//") else [name]
    places += ["/".join(parts[-count:]) for count in (3, 2, 1)]
    places += [f"{usual}/{parts[-1]}" for usual in _FOLDERS]
    for suffixes in ((), other_suffixes):
        for place in dict.fromkeys(places):
            if found := find_file(folder, place, suffixes):
                return found
    return None


def base_name(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).name


class Textures:
    """Reads each picture once. One that cannot be read is a warning, and gives None."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._images: dict[Hashable, Image | None] = {}
        self._pixels = 0
        self._find = cache(find_near)
        self.alpha = cache(_alpha)

    def find(self, name: str, folder: Path | None = None) -> Path | None:
        return self._find(folder or self._draft.path.parent, name, _SUFFIXES)

    def named(self, name: str, folder: Path | None = None) -> Image | None:
        path = self.find(name, folder)
        if path is None:
            self._draft.warn(
                f'its texture "{base_name(name)}" is missing; put that file beside the model'
            )
            return None
        return self._read(path, path.name, lambda: read_asset(path, MAX_IMAGE_BYTES), path)

    def packed(self, key: Hashable, name: str, data: Callable[[], bytes]) -> Image | None:
        """A picture that is inside the model's file."""
        return self._read(key, name, data, None)

    def _read(
        self, key: Hashable, name: str, data: Callable[[], bytes], path: Path | None
    ) -> Image | None:
        from xpy.assets.decoding import decode_pixels

        if key not in self._images:
            self._images[key] = None
            try:
                if self._pixels >= MAX_TEXTURE_PIXELS:
                    raise self._draft.error(
                        f"the model's textures pass the limit of {MAX_TEXTURE_PIXELS // 10**6} "
                        "million pixels; scale them down"
                    )
                pixels = decode_pixels(data(), self._draft.path, as_stored=True)
            except AssetError as error:
                self._draft.warn(f'its texture "{name}" is left out: {error.cause}')
            else:
                self._pixels += pixels.size // 4
                self._images[key] = Image(pixels, path)
        return self._images[key]


def _alpha(image: Image) -> Literal["opaque", "mask", "blend"]:
    """How to draw a picture in a format that does not say: leaves are cut out, glass is blended."""
    alpha = image.pixels[..., 3]
    if alpha.min() >= 250:
        return "opaque"
    clear, solid = np.count_nonzero(alpha < 16), np.count_nonzero(alpha >= 240)
    return "mask" if clear and alpha.size - clear - solid < solid / 4 else "blend"


def with_alpha(colors: Image | None, cutout: Image) -> Image:
    """Takes opacity from a second picture: from its alpha, or else its brightness."""
    if colors is cutout:
        return cutout
    alpha = cutout.pixels[..., 3 if cutout.pixels[..., 3].min() < 255 else 1]
    return stacked(*(colors.pixels[..., i] if colors else None for i in range(3)), alpha)


def stacked(*channels: Array | None) -> Image:
    """One image from four planes of bytes, at the size of the largest. None is a white plane."""
    height, width = np.max([plane.shape for plane in channels if plane is not None], 0)
    pixels = np.full((height, width, 4), 255, np.uint8)
    for number, plane in enumerate(channels):
        if plane is not None:
            rows = np.arange(height) * plane.shape[0] // height
            columns = np.arange(width) * plane.shape[1] // width
            pixels[..., number] = plane[rows][:, columns]
    pixels.flags.writeable = False
    return Image(pixels)
