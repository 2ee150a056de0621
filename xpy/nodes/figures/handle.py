"""Something to drag from afar."""

from typing import Any, Self

import numpy as np

from xpy import Batch, Color, Sphere, Transform, Vector, Visitor, attribute, event, state, watch
from xpy.nodes.dressing import plain_shape
from xpy.nodes.resting import keep_busy

_BUTTON = 1
_POINTED_AT = (1, 0.85, 0.3)


class Handle(Transform):
    """A ball that is dragged by pointing at it and holding button 1.

    It only says where it is dragged to, so link that to whatever should follow.
    """

    size: float = attribute(0.12, "The ball's width.", minimum=0)
    color: Color = attribute((1, 1, 1), "Its colour.")
    opacity: float = attribute(0.35, "From 0 to 1, until it is pointed at.", minimum=0, maximum=1)
    held: bool = state(False, "Whether someone is dragging it.")
    _pointed: int = state(0)
    _drag: Any = state(None)

    grabbed = event("Someone has taken hold of it.", name="grab", user=Visitor)
    dragged = event("It is pulled to this place in the world.", position=Vector, user=Visitor)
    dropped = event("It has been let go.", name="drop", user=Visitor)

    def on_enter(self, visitor: Visitor) -> None:
        self._pointed += 1

    def on_exit(self, visitor: Visitor) -> None:
        self._pointed -= 1

    def on_press(self, visitor: Visitor, button: int) -> None:
        if button == _BUTTON and not is_dragging(visitor):
            self._drag, self.held = _Drag(visitor, np.array(self.world_position)), True
            self.grabbed.fire(user=visitor)

    def sleep(self) -> None:
        self._pointed = 0
        self._let_go()

    @classmethod
    def sense_all(cls, batch: Batch[Self]) -> None:
        for handle in batch.nodes:
            handle._follow()

    def _follow(self) -> None:
        if self.held:
            visitor = self._drag.visitor
            if position := self._drag.moved():
                self.dragged.fire(position, user=visitor)
            if _BUTTON not in visitor.buttons:
                self._let_go()

    def _let_go(self) -> None:
        if self.held:
            self.held = False
            self.dropped.fire(user=self._drag.visitor)

    @watch("size")
    def _arm(self) -> None:
        self.sense("aim", Sphere((0, 0, 0), 0.7 * self.size))

    @watch("size", "color", "opacity", "held", "_pointed")
    def _show(self) -> None:
        keep_busy(self, self.held)
        look = (_POINTED_AT, 0.9) if self.held or self._pointed else (self.color, self.opacity)
        self.draw(plain_shape("sphere"), *look, matrix=np.diag([*[self.size] * 3, 1]))


def is_dragging(visitor: Visitor) -> bool:
    handles = (node for node in visitor.head.world.nodes if isinstance(node, Handle))
    return any(each.held and each._drag.visitor is visitor for each in handles)


class _Drag:
    """It stays in the plane that faced the visitor when they took hold."""

    def __init__(self, visitor: Visitor, start: np.ndarray) -> None:
        self.visitor, self._start = visitor, start
        self._normal = visitor.head.world_matrix[:3, 1]
        self._first = self._last = self._aimed_at()

    def moved(self) -> Vector | None:
        now = self._aimed_at()
        if now is None or self._first is None or self._last is None:
            return None
        if np.allclose(now, self._last, 0, 1e-6):
            return None
        self._last = now
        x, y, z = (self._start + now - self._first).tolist()
        return x, y, z

    def _aimed_at(self) -> np.ndarray | None:
        wand = self.visitor.wand.world_matrix
        origin, way = wand[:3, 3], wand[:3, 1]
        if abs(slant := way @ self._normal) < 1e-3:
            return None
        return np.asarray(origin + way * ((self._start - origin) @ self._normal / slant))
