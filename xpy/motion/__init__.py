"""Skeletons and their motion. See docs/motion.md."""

from xpy.assets.files import AssetError
from xpy.geometry.rotations import slerp
from xpy.motion.anatomy import Build, measure
from xpy.motion.compiled import use_kernels
from xpy.motion.errors import MotionError
from xpy.motion.files import load, load_markers, load_tracks, save, save_markers, save_tracks
from xpy.motion.interpolation import interpolate
from xpy.motion.keys import METHODS, Keys
from xpy.motion.kinematics import Placement, Pose, place
from xpy.motion.limits import hold_to_limits, with_limits
from xpy.motion.markers import Markers, Tracks, track, usual_markers
from xpy.motion.motion import Motion
from xpy.motion.quaternions import exp, inverse, log, multiply, rotate
from xpy.motion.reaching import Limb, Reach, reach
from xpy.motion.skeleton import Skeleton

__all__ = [
    "METHODS",
    "AssetError",
    "Build",
    "Keys",
    "Limb",
    "Markers",
    "Motion",
    "MotionError",
    "Placement",
    "Pose",
    "Reach",
    "Skeleton",
    "Tracks",
    "exp",
    "hold_to_limits",
    "interpolate",
    "inverse",
    "load",
    "load_markers",
    "load_tracks",
    "log",
    "measure",
    "multiply",
    "place",
    "reach",
    "rotate",
    "save",
    "save_markers",
    "save_tracks",
    "slerp",
    "track",
    "use_kernels",
    "usual_markers",
    "with_limits",
]
