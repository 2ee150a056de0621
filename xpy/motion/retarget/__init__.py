"""Stands any capture upright, and fits it to any figure. See docs/figures.md."""

from xpy.motion.retarget.clips import load_clip, path_of
from xpy.motion.retarget.keying import Keying
from xpy.motion.retarget.limits import Link, angles_about, angles_toward, limited
from xpy.motion.retarget.matching import shared_joints
from xpy.motion.retarget.postures import (
    PARTS,
    POSTURE_CHANNELS,
    Stance,
    lowest,
    postures_of,
    turns_for,
)
from xpy.motion.retarget.rig import Rig, rig_of
from xpy.motion.retarget.roles import ROLES, NameMap
from xpy.motion.retarget.skins import Skin, skin_of
from xpy.motion.retarget.take import Take, fit, rest_take

__all__ = [
    "PARTS",
    "POSTURE_CHANNELS",
    "ROLES",
    "Keying",
    "Link",
    "NameMap",
    "Rig",
    "Skin",
    "Stance",
    "Take",
    "angles_about",
    "angles_toward",
    "fit",
    "limited",
    "load_clip",
    "lowest",
    "path_of",
    "postures_of",
    "rest_take",
    "rig_of",
    "shared_joints",
    "skin_of",
    "turns_for",
]
