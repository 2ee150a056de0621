"""Where a Frame is seen from."""

from dataclasses import dataclass
from math import inf

from xpy.geometry.arrays import Array


@dataclass(frozen=True)
class View:
    head: Array
    """4x4, from the head to the world. The head looks along its +Y, with +Z up."""
    field_of_view: float = 60
    """Degrees from the bottom of the picture to its top."""
    distance: float = inf
    """The fog and the far plane are brought in to this, if the scene has them farther off."""
