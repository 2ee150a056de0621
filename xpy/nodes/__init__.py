"""The built-in classes of node, which a behaviour may extend. They use only what `xpy` exports."""

from xpy import Node, Transform
from xpy.nodes.collider import Collider
from xpy.nodes.cutter import Cutter
from xpy.nodes.distance import DistanceTrigger
from xpy.nodes.fields import ForceField, Xray
from xpy.nodes.figures import *  # noqa: F403
from xpy.nodes.figures import __all__ as _figures
from xpy.nodes.grabber import Grabber
from xpy.nodes.light import Light
from xpy.nodes.logic import Chance, Counter
from xpy.nodes.motion import Billboard, Entity, Mover, Spinner
from xpy.nodes.object import Object
from xpy.nodes.paths import Path, PathFollower, Point
from xpy.nodes.script import Script
from xpy.nodes.sounds import Sound, SoundSource
from xpy.nodes.switches import Flasher, Scene, Selector, Switch
from xpy.nodes.text import Text
from xpy.nodes.triggers import PointAtTrigger, TimeTrigger, Trigger, UserTrigger, WandTrigger
from xpy.nodes.visitor import Navigator, User, Wand
from xpy.nodes.world import World

__all__ = [
    "Billboard",
    "Chance",
    "Collider",
    "Counter",
    "Cutter",
    "DistanceTrigger",
    "Entity",
    "Flasher",
    "ForceField",
    "Grabber",
    "Light",
    "Mover",
    "Navigator",
    "Node",
    "Object",
    "Path",
    "PathFollower",
    "Point",
    "PointAtTrigger",
    "Scene",
    "Script",
    "Selector",
    "Sound",
    "SoundSource",
    "Spinner",
    "Switch",
    "Text",
    "TimeTrigger",
    "Transform",
    "Trigger",
    "User",
    "UserTrigger",
    "Wand",
    "WandTrigger",
    "World",
    "Xray",
]
__all__ += _figures
