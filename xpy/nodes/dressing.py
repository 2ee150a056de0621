"""How an object's attributes change its model. Objects that look alike share one."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from xpy import Image, Material, Model, Part, Texture, about, shape


@cache
def plain_shape(name: str, sides: int = 48) -> Model:
    return Model((Part(shape(name, sides), Material(two_sided=name == "plane")),))


@lru_cache(1024)
def dressed(model: Model, image: Image | None, tiles: tuple[float, float], unlit: bool) -> Model:
    def dress(material: Material) -> Material:
        if image:
            texture = Texture(image, transform=((tiles[0], 0, 0), (0, tiles[1], 0)))
            alpha = "blend" if _has_holes(image) else material.alpha
            material = replace(material, texture=texture, alpha=alpha)
        return replace(material, unlit=unlit or material.unlit)

    parts = tuple(replace(part, material=dress(part.material)) for part in model.parts)
    return replace(model, parts=parts)


@lru_cache(64)
def _has_holes(image: Image) -> bool:
    return bool(image.pixels[..., 3].min() < 255)


@lru_cache(1024)
def fitting(model: Model, up: str | None, size: tuple[float, ...] | None) -> np.ndarray:
    """The matrix that stands the model upright, and scales it about its origin to that size."""
    matrix = np.eye(4)
    upright, sides = _standing(model, up)
    matrix[:3, :3] = upright
    if size:
        wanted = extent(model, up, size)
        scales = [
            want / side if side > 1e-12 else 1 for want, side in zip(wanted, sides, strict=True)
        ]
        matrix[:3, :3] *= np.array(scales)[:, None]
    matrix.flags.writeable = False
    return matrix


def extent(model: Model, up: str | None, size: tuple[float, ...] | None) -> tuple[float, ...]:
    """Its three sides at that size."""
    sides = _standing(model, up)[1]
    if size and len(size) == 1:
        return tuple(side * size[0] / max(*sides, 1e-12) for side in sides)
    return (*(size or ()), *sides[len(size or ()) :])


@lru_cache(1024)
def _standing(model: Model, up: str | None) -> tuple[np.ndarray, tuple[float, ...]]:
    angle = 0 if model.path is None or up in (None, model.up) else 90 if up == "y" else -90
    upright = about((1, 0, 0), angle).round()
    return upright, tuple(abs(upright @ (model.bounds[1] - model.bounds[0])).tolist())
