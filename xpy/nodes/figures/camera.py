"""Looks at something from outside, as a film does."""

import math
from itertools import product
from typing import Any, Literal, Self

import numpy as np

from xpy import Batch, Node, Seconds, Transform, attribute, message, state, watch
from xpy.nodes.figures import desk, survey
from xpy.nodes.figures.actor import Actor
from xpy.nodes.figures.handle import is_dragging
from xpy.nodes.figures.joint import rotation

_DEGREES_A_PIXEL, _DEGREES_A_SECOND, _NOTCH = 0.3, 90, 1.12
_EYE_HEIGHT = 1.7
# How much of the picture a subject may fill, with more room at the sides for panels.
_SIDES = 1.2
_FILL = {"profile": 0.8, "follow": 0.68}


class Camera(Transform):
    """Carries the first visitor about, to look at something. It is meant for screens.

    Dragging orbits, the wheel zooms, and dragging with Shift or the middle button pans.
    """

    target: Node | None = attribute(None, "What it looks at, if not its own place.")
    shot: Literal["follow", "profile"] = attribute(
        "follow",
        "`follow` keeps its target in a close view. `profile` stands still, where it sees an"
        " actor's whole clip from the side.",
    )
    heading: float = attribute(0, "Degrees round to the right from the shot's own angle.")
    pitch: float = attribute(12, "Degrees that it looks down.", minimum=-89, maximum=89)
    distance: float | None = attribute(
        None, "How far off it is, if not just far enough.", minimum=0
    )
    lag: Seconds = attribute(0.25, "How long it takes to catch up.")
    active: bool = attribute(True, "Whether it has the visitor. They are put back afterwards.")
    _framing: Any = state(None)
    """What it looks at, as three numbers, its own heading, and its distance."""
    _now: Any = state(None)
    _pan: Any = state(np.zeros(3))
    _zoom: float = state(1.0)
    _home: Any = state(None)
    _hand: Any = state(None)
    _then: float = state(0.0)

    @message
    def cut(self, shot: Literal["follow", "profile"] | None = None) -> None:
        """Frames that shot afresh, undoing any orbit, zoom and pan."""
        self._framing, self._pan, self._zoom = None, np.zeros(3), 1.0
        self.shot = shot or self.shot
        if self._hand:
            self._hand.orbit[:] = 0

    def sleep(self) -> None:
        self._put_back()

    @watch("shot", "target")
    def _reframe(self) -> None:
        self.cut()

    @watch("active")
    def _hand_over(self) -> None:
        self.updating = self.active
        if not self.active:
            self._put_back()

    def _put_back(self) -> None:
        if self._home:
            navigator = self.world.visitor.navigator
            navigator.translate, navigator.rotate = self._home
        self._home = self._now = self._hand = None

    @classmethod
    def sense_all(cls, batch: Batch[Self]) -> None:
        # Of several that are active, the last has the visitor.
        batch.nodes[-1]._film()

    def _film(self) -> None:
        visitor = (self.world.visitors or [self.world.visitor])[0]
        navigator, dt, self._then = visitor.navigator, self.clock - self._then, self.clock
        self._home = self._home or (navigator.translate, navigator.rotate)
        self._hand = hand = self._hand or _Hand(self)
        if self._framing is None:
            self._framing = self._frame()
        wanted = self._framing.copy()
        if self.shot == "follow":
            wanted[:3] += (self.target or self).world_position
        wanted[:3] += self._pan
        wanted[4] = (wanted[4] if self.distance is None else self.distance) * self._zoom
        now = wanted if self._now is None else self._now
        now[3] = wanted[3] + math.remainder(now[3] - wanted[3], 360)
        now += (wanted - now) * (1 - math.exp(-dt / self.lag) if self.lag else 1)
        self._now = now
        panned, notches = hand.move(visitor, dt, self.pitch)
        pitch, heading = self.pitch + hand.orbit[1], now[3] + self.heading + hand.orbit[0]
        axes = rotation((-pitch, 0, heading))
        if notches or panned.any():
            _, height, field = desk.window(self.world)
            pixel = 2 * now[4] * math.tan(math.radians(field / 2)) / height
            shift = axes @ (-panned[0], 0, panned[1]) * pixel
            self._pan, self._zoom = (
                self._pan + shift,
                min(max(self._zoom / _NOTCH**notches, 0.02), 50),
            )
            now[:3] += shift
        self._carry(visitor, now[:3] - axes[:, 1] * now[4], -pitch, heading)

    def _carry(self, visitor: Any, eye: np.ndarray, pitch: float, heading: float) -> None:
        navigator = visitor.navigator
        if desk.pointer(self.world):
            # On a desktop the drag that orbits also tips the head, which must not count twice.
            _, ahead, up = navigator.world_matrix[:3, :3].T @ visitor.head.world_matrix[:3, 1]
            pitch -= math.degrees(math.atan2(up, ahead))
        angles = pitch, 0, math.remainder(heading, 360)
        head = rotation(angles)[:, 2] * _EYE_HEIGHT / self.world.metres_per_unit
        navigator.translate, navigator.rotate = (eye - head).tolist(), angles

    def _frame(self) -> np.ndarray:
        target = self.target or self
        points, heading = _outline(target, whole=self.shot == "profile")
        width, height, field = desk.window(self.world)
        axes = rotation((-self.pitch, 0, heading + self.heading))
        seen = points @ axes
        middle = (seen.min(0) + seen.max(0)) / 2
        slope = math.tan(math.radians(field / 2)) * _FILL[self.shot]
        across, away, up = (seen - middle).T
        distance = (np.maximum(abs(across) * _SIDES * height / width, abs(up)) / slope - away).max()
        centre = axes @ middle - np.multiply(target.world_position, self.shot == "follow")
        return np.array([*centre, heading, max(distance, 0.2)])


def _outline(target: Node, whole: bool) -> tuple[np.ndarray, float]:
    """Points that must be in the picture, and the heading to see them from."""
    matrix = target.world_matrix
    front = math.degrees(math.atan2(matrix[1, 0], matrix[0, 0]))
    if isinstance(target, Actor) and survey.subject(target):
        points = survey.joints(target, np.linspace(0, target.seconds, 120))
        to_world, rig = survey.to_world(target), target._figure.rig
        if not whole:
            goes = np.ptp(points[:, 0, :2], axis=0).max() > rig.height
            points[..., :2] -= points[:, :1, :2]
            upright = np.array([[0, 0, rig.lowest], [0, 0, rig.lowest + rig.height]])
            points = np.concatenate([points.reshape(-1, 3), upright]) * target._figure.scale
            # From straight ahead, a walker would come at the lens.
            return points @ matrix[:3, :3].T + matrix[:3, 3], front + (-55 if goes else 25)
        points = points @ to_world[:3, :3].T + to_world[:3, 3]
        way = points[:, 0, :2] - points[:, 0, :2].mean(0)
        x, y = np.linalg.svd(way, full_matrices=False)[2][0]
        if np.ptp(way @ (x, y)) < 0.4 * np.ptp(points[..., 2]):
            return points.reshape(-1, 3), front + 25
        # It is seen across its longest line, and goes from left to right.
        onward = 1 if (way[-1] - way[0]) @ (x, y) >= 0 else -1
        return points.reshape(-1, 3), math.degrees(math.atan2(onward * y, onward * x))
    box = target.geometry_box
    corners = product(*zip(box.low, box.high, strict=True)) if box else product((-1, 1), repeat=3)
    return np.array(list(corners)) @ matrix[:3, :3].T + matrix[:3, 3], front + 90 * whole


class _Hand:
    """What the pointer and the sticks have done to a camera."""

    def __init__(self, camera: Camera) -> None:
        self.orbit = np.zeros(2)
        self._world, self._presses = camera.world, desk.Presses(camera.world)
        self._last = desk.pointer(camera.world)
        self._has_drag = False

    def move(self, visitor: Any, dt: float, pitch: float) -> tuple[np.ndarray, float]:
        """Orbits, and gives the pixels panned and the notches zoomed."""
        world, last = self._world, self._last
        self._last = desk.pointer(world)
        moved = np.subtract(self._last, last) if self._last and last else np.zeros(2)
        left = self._has_drag and 1 in visitor.buttons and 2 not in visitor.buttons
        if 1 in visitor.pressed:
            self._has_drag, left = not is_dragging(visitor), False
        begins = self._presses.take("mouse2") + self._presses.take("mouse3")
        orbits = not begins and (left or desk.is_down(world, "mouse3"))
        pans = not begins and (
            desk.is_down(world, "mouse2") or (orbits and desk.is_down(world, "shift"))
        )
        if orbits and not pans:
            self.orbit += moved * (-_DEGREES_A_PIXEL, _DEGREES_A_PIXEL)
        sideways, forward, turn, _ = visitor.axes
        self.orbit[0] += (sideways - turn) * _DEGREES_A_SECOND * dt
        self.orbit[1] = min(max(self.orbit[1], -89 - pitch), 89 - pitch)
        wheel = self._presses.take("wheel_up") - self._presses.take("wheel_down")
        return moved * pans, wheel * (2 not in visitor.buttons) + 8 * forward * dt
