"""Sound files."""

from dataclasses import dataclass, field
from pathlib import Path

from xpy.geometry.arrays import new_key


@dataclass(frozen=True, eq=False)
class Sound:
    """What the world knows of a sound file; outputs read its samples."""

    path: Path
    seconds: float
    rate: int
    channels: int
    key: int = field(default_factory=new_key, init=False)
