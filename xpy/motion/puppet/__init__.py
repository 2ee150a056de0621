"""The Puppet Maker: motion from limits, oscillators and noise. See docs/puppet.md."""

from xpy.motion.puppet.body import SKELETON
from xpy.motion.puppet.moves import SHIPPED, SUFFIX, Move, find_move, read_move, shipped_file
from xpy.motion.puppet.queue import Queued, perform, starts

__all__ = [
    "SHIPPED",
    "SKELETON",
    "SUFFIX",
    "Move",
    "Queued",
    "find_move",
    "perform",
    "read_move",
    "shipped_file",
    "starts",
]
