"""Pictures as arrays."""

from dataclasses import dataclass, field
from pathlib import Path

from xpy.geometry.arrays import Array, new_key


@dataclass(frozen=True, eq=False)
class Image:
    """An image never changes: outputs know it by its key."""

    pixels: Array
    """(height, width, 4) bytes, RGBA, not premultiplied, with the top row first."""
    path: Path | None = None
    key: int = field(default_factory=new_key, init=False)
