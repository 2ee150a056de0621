"""The pictures of the things on a screen panel."""

import re
from functools import lru_cache

import numpy as np

from xpy import Image, Vector, panel_image

HEIGHT = 28
MARGIN = 11
_LETTERS = 14
_MOST_LETTERS = 200
_LEFT_TO_RIGHT = re.compile("[\x20-\u058f\u2010-\u2027]*")
_DARK, _HOVERED, _LIT = (0.09, 0.1, 0.13), (0.22, 0.25, 0.31), (1, 0.78, 0.33)
_WHITE, _GROOVE = (0.95, 0.96, 0.97), (0.4, 0.43, 0.5)


@lru_cache(256)
def ink(text: str) -> np.ndarray:
    """One line of letters, as how much of each pixel they cover."""
    text = " ".join(text.split())[:_MOST_LETTERS]
    # Typesetting is slow, so a caption that counts is put together from words and digits.
    pieces = re.findall(r"[0-9 ]|[^0-9 ]+", text) if _LEFT_TO_RIGHT.fullmatch(text) else [text]
    return np.hstack([np.zeros((HEIGHT, 1)), *map(_piece, pieces)])


@lru_cache(1024)
def _piece(text: str) -> np.ndarray:
    if text == " ":
        return np.zeros((HEIGHT, _LETTERS // 4))
    red = panel_image([[text]], _LETTERS).pixels[..., 0].astype(float)
    top = _LETTERS - (HEIGHT - _LETTERS) // 2
    line = (red - red.min())[top : top + HEIGHT, _LETTERS:-_LETTERS]
    return np.asarray(line / max(line.max(initial=0), 200))


@lru_cache(256)
def labelled(text: str, width: int, hovered: bool, lit: bool, is_button: bool) -> Image:
    letters = ink(text)[:, :width]
    left = (width - letters.shape[1]) // 2 if is_button else min(MARGIN, width - letters.shape[1])
    cover = np.zeros((HEIGHT, width))
    cover[:, left : left + letters.shape[1]] = letters
    plate = _plate(width, _LIT if lit else _HOVERED if hovered else _DARK, 0.6 + 0.32 * is_button)
    return _image(_over(plate, _DARK if lit else _WHITE, cover))


def slider(share: float, width: int, hovered: bool) -> Image:
    knob = MARGIN + share * (width - 2 * MARGIN)
    pixels = _groove(width).copy()
    middle = slice(HEIGHT // 2 - 2, HEIGHT // 2 + 2)
    pixels[middle, MARGIN : round(knob), :3] = np.multiply(_LIT, 255)
    near = slice(max(int(knob) - MARGIN, 0), int(knob) + MARGIN)
    y, x = np.ogrid[:HEIGHT, :width]
    disc = 7.5 + hovered - np.hypot(x[:, near] + 0.5 - knob, y + 0.5 - HEIGHT / 2)
    pixels[:, near] = _over(pixels[:, near] / 255, _WHITE, np.clip(disc, 0, 1)) * 255
    return Image(pixels)


@lru_cache(16)
def _groove(width: int) -> np.ndarray:
    cover = np.zeros((HEIGHT, width))
    cover[HEIGHT // 2 - 2 : HEIGHT // 2 + 2, MARGIN:-MARGIN] = 1
    return _image(_over(_plate(width, _DARK, 0.92), _GROOVE, cover)).pixels


def _plate(width: int, color: Vector, opacity: float) -> np.ndarray:
    radius = 6
    x, y = (
        np.maximum(abs(np.arange(n) + 0.5 - n / 2) - n / 2 + radius, 0) for n in (width, HEIGHT)
    )
    plate = np.empty((HEIGHT, width, 4))
    plate[..., :3] = color
    plate[..., 3] = np.clip(radius + 0.5 - np.hypot(x, y[:, None]), 0, 1) * opacity
    return plate


def _over(below: np.ndarray, color: Vector, cover: np.ndarray) -> np.ndarray:
    return np.asarray(below + (np.array([*color, 1]) - below) * cover[..., None])


def _image(colors: np.ndarray) -> Image:
    return Image((colors * 255).round().astype(np.uint8))
