"""Jointed figures, and the nodes for looking at them."""

from xpy.nodes.figures.actor import Actor
from xpy.nodes.figures.armature import Armature
from xpy.nodes.figures.camera import Camera
from xpy.nodes.figures.controls import ScreenButton, ScreenSlider, ScreenText
from xpy.nodes.figures.handle import Handle
from xpy.nodes.figures.joint import Joint
from xpy.nodes.figures.panel import ScreenPanel
from xpy.nodes.figures.puppet import Puppet
from xpy.nodes.figures.trail import Strobe, Trail

__all__ = [
    "Actor",
    "Armature",
    "Camera",
    "Handle",
    "Joint",
    "Puppet",
    "ScreenButton",
    "ScreenPanel",
    "ScreenSlider",
    "ScreenText",
    "Strobe",
    "Trail",
]
