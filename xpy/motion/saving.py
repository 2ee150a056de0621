"""How a node, which writes no file itself, asks for its work to be saved."""

from typing import NamedTuple

from xpy.motion.keys import Keys
from xpy.motion.motion import Motion


class SaveRequest(NamedTuple):
    """Emitted, it is saved in that step. Published, it is saved if it is still there at the end.

    The files go in the current folder, under the first of STEM, STEM-2 and so on that is free.
    """

    stem: str
    motion: Motion | None = None
    """Goes to a .bvh file."""
    keys: Keys | None = None
    """Go to a .keys file."""
    reply: str | None = None
    """A message, such as "studio.written", that is sent with 1 or 0 and the name or the cause."""
