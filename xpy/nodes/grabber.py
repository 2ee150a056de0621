"""Things that a visitor can pick up."""

from functools import cache
from typing import Any, Literal, Self

import numpy as np

from xpy import (
    Batch,
    Material,
    Model,
    Part,
    Transform,
    Visitor,
    attribute,
    event,
    message,
    shape,
    state,
    watch,
)
from xpy.nodes.resting import keep_busy
from xpy.nodes.visitor import Wand

GRAB_BUTTON = 2
_NEAR_ENOUGH = 0.1
_HIGHLIGHT = (1, 0.85, 0.3)


class Grabber(Transform):
    """All inside it can be picked up: touch it with the wand, and hold button 2."""

    grabbable: bool = attribute(True, "Whether button 2 picks it up.", aliases=["grab"])
    highlight: Literal["wirebox", "solidbox", "wiresphere", "solidsphere"] | None = attribute(
        "wirebox", "What is drawn around it while a wand could pick it up."
    )
    dynamic: bool = attribute(False, "XP's; it has no effect.")
    held: bool = state(False, "Whether someone holds it.")
    holder: Any = state(None)
    _touching: int = state(0)

    grabbed = event("It has been picked up.", name="grab", user=Visitor)
    dropped = event("It has been let go.", name="drop", user=Visitor)

    @message
    def grab(self) -> None:
        """Picks it up, wherever it is. It keeps its offset from the wand."""
        visitor = self.visitor
        if self.held or not visitor.present:
            return
        self.ride(visitor.wand)
        self.holder, self.held = visitor, True
        if isinstance(visitor.wand, Wand):
            visitor.wand.grabbed = [*self._held_by(visitor), self]
        self.grabbed.fire(user=visitor)

    @message
    def release(self) -> None:
        """Lets it go where it is."""
        if self.held:
            visitor, self.holder, self.held = self.holder, None, False
            self.ride(None)
            self.dropped.fire(user=visitor)

    def on_enter(self, visitor: Visitor) -> None:
        self._touching += 1

    def on_exit(self, visitor: Visitor) -> None:
        self._touching -= 1

    def on_press(self, visitor: Visitor, button: int) -> None:
        if button == GRAB_BUTTON and not self._held_by(visitor):
            self.grab()

    def sleep(self) -> None:
        self._touching = 0
        self.release()

    @classmethod
    def sense_all(cls, batch: Batch[Self]) -> None:
        for node in batch.nodes:
            if node.held and (GRAB_BUTTON in node.holder.released or not node.holder.present):
                node.release()

    @watch("held")
    def _keep_busy(self) -> None:
        keep_busy(self, self._is_busy())

    def _is_busy(self) -> bool:
        return self.held

    def _held_by(self, visitor: Visitor) -> list["Grabber"]:
        grabbed = visitor.wand.grabbed if isinstance(visitor.wand, Wand) else []
        return [node for node in grabbed if node.holder is visitor]

    @watch("grabbable")
    def _arm(self) -> None:
        if self.grabbable:
            self.sense("wand", geometry=True, reach=_NEAR_ENOUGH / self.world.metres_per_unit)
        else:
            self.sense(None)
            if self._touching:
                self._touching = 0

    @watch("highlight", "held", "_touching")
    def _mark(self) -> None:
        box = self.geometry_box if self.highlight and self._touching and not self.held else None
        if box is None or self.highlight is None:
            self.draw(None, key="highlight")
            return
        sides = np.subtract(box.high, box.low)
        if self.highlight.endswith("sphere"):
            sides = np.full(3, np.linalg.norm(sides))
        matrix = np.diag([*(sides + 0.04 * sides.max()), 1])
        matrix[:3, 3] = box.centre
        model, opacity = _marker(self.highlight), 1 if self.highlight.startswith("wire") else 0.3
        self.draw(model, _HIGHLIGHT, opacity, matrix=matrix, touchable=False, key="highlight")


@cache
def _marker(highlight: str) -> Model:
    return Model((Part(shape(highlight.removeprefix("solid")), Material(unlit=True)),))
