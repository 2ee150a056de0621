"""Skeletons and their motion. See docs/motion.md."""

from xpy.assets.files import AssetError
from xpy.geometry.rotations import slerp
from xpy.motion.compiled import use_kernels
from xpy.motion.errors import MotionError
from xpy.motion.files import load, save
from xpy.motion.kinematics import Placement, Pose, place
from xpy.motion.motion import Motion
from xpy.motion.quaternions import exp, inverse, log, multiply, rotate
from xpy.motion.skeleton import Skeleton

__all__ = [
    "AssetError",
    "Motion",
    "MotionError",
    "Placement",
    "Pose",
    "Skeleton",
    "exp",
    "inverse",
    "load",
    "log",
    "multiply",
    "place",
    "rotate",
    "save",
    "slerp",
    "use_kernels",
]
