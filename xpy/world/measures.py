"""Kinds that are made of numbers: vectors, colours and volumes."""

from typing import Annotated, Any, TypeAlias

from xpy.geometry.arrays import Vector
from xpy.geometry.volumes import Box, Sphere
from xpy.language.names import closest
from xpy.world.kinds import SECONDS, Numbers, spell


class _Colors(Numbers):
    def parse(self, text: str) -> Any:
        name = text.strip().lower()
        if not (name[:1].isalpha() or name.startswith("#")):
            return super().parse(text)
        from PIL.ImageColor import colormap, getrgb

        try:
            return tuple(part / 255 for part in getrgb(name.replace(" ", "").replace("_", ""))[:3])
        except ValueError:
            guess = closest(name, colormap)
            raise ValueError(f'Did you mean "{guess}"?' if guess else "") from None

    def doubt(self, value: Vector) -> str | None:
        if max(value) <= 1:
            return None
        scaled = spell([round(part / 255, 2) for part in value])
        guess = f' Did you mean "{scaled}"?' if 10 < max(value) <= 255 else ""
        return f"colours run from 0 to 1.{guess}"


def _color(parts: tuple[float, ...]) -> tuple[float, ...]:
    if min(parts) < 0:
        raise ValueError
    return parts


def _sphere(parts: tuple[float, ...]) -> Sphere:
    x, y, z, radius = parts
    if radius < 0:
        raise ValueError("A radius cannot be negative.")
    return Sphere((x, y, z), radius)


def _box(parts: tuple[float, ...]) -> Box:
    (x0, x1), (y0, y1), (z0, z1) = (sorted(parts[axis::3]) for axis in range(3))
    return Box((x0, y0, z0), (x1, y1, z1))


VECTOR = Numbers('three numbers ("x y z")', [3])
SPHERE = Numbers('four numbers ("x y z radius")', [4], _sphere, lambda s: (*s.centre, s.radius))
BOX = Numbers('six numbers (two corners, "x y z x y z")', [6], _box, lambda b: (*b.low, *b.high))
_COLOR = _Colors('a colour (a name, "#ff8800", or red, green and blue from 0 to 1)', [3], _color)
_SCALE = Numbers("one number or three", [1, 3], lambda parts: parts * (3 // len(parts)))

Color: TypeAlias = Annotated[Vector, _COLOR]
Scale: TypeAlias = Annotated[Vector, _SCALE]
Seconds: TypeAlias = Annotated[float, SECONDS]
