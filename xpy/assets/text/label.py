"""Text that stands in the world."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np

from xpy.assets.image import Image
from xpy.assets.material import Material, Texture
from xpy.assets.model import Model, Part
from xpy.assets.text.fonts import Font
from xpy.geometry.arrays import Array
from xpy.geometry.mesh import Mesh

MAX_CHARACTERS = 10_000
LINE_SPACING = 1.25

_BASELINE = 0.36  # Below the middle of a line, so that capitals are centred on it.
_OVERHANG = 1.0  # Room for swashes and stacked accents.
_MAX_SIDE = 4096
_LEAST_PIXELS = 4


@lru_cache(64)
def text_model(
    string: str,
    font: Font | None = None,
    align: Literal["left", "center", "right"] = "center",
    wrap: float = 0,
) -> Model:
    """White text in the XZ plane, read from -Y, at a font size of 1 and centred on Z = 0.

    `align` says which edge of each line is at X = 0. Lines longer than `wrap` are broken.
    """
    import PIL.Image

    from xpy.assets.text.typesetter import Typesetter

    if not string.strip():
        return Model(())
    typesetter = Typesetter(font)
    try:
        lines = typesetter.lines(string[:MAX_CHARACTERS], wrap)
        wide = max(line.ems for line in lines) + 2 * _OVERHANG
        high = len(lines) * LINE_SPACING + 2 * _OVERHANG
        pixels = _resolution(wide, high)
        size = [min(math.ceil(ems * pixels), _MAX_SIDE) for ems in (wide, high)]
        mask = PIL.Image.new("L", (size[0], size[1]))
        share = {"left": 0, "center": 0.5, "right": 1}[align]
        margin = _OVERHANG * pixels
        origin = margin + share * (mask.width - 2 * margin), mask.height / 2
        for number, line in enumerate(lines):
            down = (number - (len(lines) - 1) / 2) * LINE_SPACING + _BASELINE
            x = origin[0] - share * line.width(pixels)
            line.draw(mask, x, origin[1] + down * pixels, pixels)
    except (OSError, ValueError, PIL.Image.DecompressionBombError):
        # FreeType finds a damaged outline only when it comes to draw it.
        if font is None or font.path is None:
            raise
        plain = text_model(string, None, align, wrap)
        damaged = f'the font "{font.path.name}" is damaged, so another is used'
        return Model(plain.parts, warnings=(damaged, *plain.warnings))

    warnings = typesetter.warnings()
    if len(string) > MAX_CHARACTERS:
        warnings.append(f"only its first {MAX_CHARACTERS:,} characters are shown")
    if max(wide, high) * pixels > _MAX_SIDE:
        warnings.append("it is too long to be shown whole; wrap it, or split it up")
    if (ink := mask.getbbox()) is None:
        return Model((), warnings=tuple(warnings))
    # A clear border keeps the edges of the letters soft in the smaller mipmaps.
    border = pixels // 12 + 1
    left, top, right, bottom = np.add(ink, (-border, -border, border, border)).tolist()
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    alpha = np.asarray(mask.crop((left, top, right, bottom)))
    return Model((_quad((corners - origin) / (pixels, -pixels), alpha),), warnings=tuple(warnings))


def _resolution(wide: float, high: float) -> int:
    """Pixels to the em: plenty for a word, and fewer for a page."""
    wanted = min(max(math.sqrt(3e6 / (wide * high)), 64), 256)
    pixels = int(min(wanted, _MAX_SIDE / max(wide, high)))
    # A few sizes serve all texts, so that their fonts stay open.
    return pixels // 16 * 16 if pixels >= 64 else max(pixels, _LEAST_PIXELS)


def _quad(corners: Array, alpha: Array) -> Part:
    # Clear pixels are white too, or filtering would draw a dark rim round each letter.
    pixels = np.full((*alpha.shape, 4), 255, np.uint8)
    pixels[..., 3] = alpha
    pixels.flags.writeable = False
    mesh = Mesh(
        np.insert(corners, 1, 0, axis=1),
        np.array([(0, 1, 2), (0, 2, 3)]),
        normals=np.tile((0, -1, 0), (4, 1)),
        uvs=np.array([(0, 1), (1, 1), (1, 0), (0, 0)]),
    )
    texture = Texture(Image(pixels), wrap=("clamp", "clamp"))
    return Part(mesh, Material(texture=texture, alpha="blend", two_sided=True, unlit=True))
