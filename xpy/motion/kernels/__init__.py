"""The compiled loops. Reach them through `xpy.motion.compiled`, since this imports numba."""

from xpy.motion.kernels.placing import place_frame, place_frames, place_quaternions
from xpy.motion.kernels.scanning import scan_rows

__all__ = ["place_frame", "place_frames", "place_quaternions", "scan_rows"]
