"""Skeletons and their motion. See docs/motion.md."""

from xpy.assets.files import AssetError
from xpy.geometry.rotations import slerp
from xpy.motion.anatomy import Build, measure
from xpy.motion.blending import blend, join
from xpy.motion.compiled import use_kernels
from xpy.motion.displacement import Displacement, displace
from xpy.motion.errors import MotionError
from xpy.motion.files import (
    export_gltf,
    load,
    load_keys,
    load_limits,
    load_markers,
    load_tracks,
    save,
    save_markers,
    save_tracks,
)
from xpy.motion.filtering import resample, smooth
from xpy.motion.interpolation import interpolate
from xpy.motion.keys import METHODS, Keys
from xpy.motion.kinematics import Placement, Pose, place
from xpy.motion.limits import hold_to_limits, with_limits
from xpy.motion.looping import Cycle, find_cycle, loop
from xpy.motion.markers import Markers, Tracks, track, usual_markers
from xpy.motion.motion import Motion
from xpy.motion.quaternions import exp, inverse, log, multiply, rotate
from xpy.motion.reaching import Limb, Reach, reach
from xpy.motion.reduction import reduce
from xpy.motion.skeleton import Skeleton
from xpy.motion.solving import solve

__all__ = [
    "METHODS",
    "AssetError",
    "Build",
    "Cycle",
    "Displacement",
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
    "blend",
    "displace",
    "exp",
    "export_gltf",
    "find_cycle",
    "hold_to_limits",
    "interpolate",
    "inverse",
    "join",
    "load",
    "load_keys",
    "load_limits",
    "load_markers",
    "load_tracks",
    "log",
    "loop",
    "measure",
    "multiply",
    "place",
    "reach",
    "reduce",
    "resample",
    "rotate",
    "save",
    "save_markers",
    "save_tracks",
    "slerp",
    "smooth",
    "solve",
    "track",
    "use_kernels",
    "usual_markers",
    "with_limits",
]
