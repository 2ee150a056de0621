"""The base of the nodes that have a place of their own."""

import numpy as np
from numpy.typing import ArrayLike

from xpy.geometry.arrays import Array, Vector
from xpy.world.declarations import attribute, watch
from xpy.world.measures import Scale
from xpy.world.node import Node
from xpy.world.record import Record

# A mover that is told to stop first catches up with its clock, and that is no jump.
_CATCHING_UP = 0.5


class Transform(Node):
    """Moves, turns and scales everything inside it."""

    translate: Vector = attribute((0, 0, 0), "How far it is moved: right, forward and up.")
    rotate: Vector = attribute(
        (0, 0, 0), "Degrees about X, Y and Z. Y comes first, then X, then Z."
    )
    scale: Scale = attribute(1, "How many times larger it is: one number, or one for each axis.")

    @watch("translate", "rotate", "scale")
    def _place_transform(self) -> None:
        record = self._xpy
        if not record.removed:
            record.world._history.note_move(record)
            record.world._transforms.set(record.row, self.translate + self.rotate + self.scale)

    def set_offset(self, offset: ArrayLike) -> None:
        """Moves it by this much on top of `translate`, which stays the author's to change."""
        _write(self._xpy, self._xpy.world._transforms.offset, offset)

    def set_turn(self, rotation: ArrayLike) -> None:
        """Turns it by this 3x3 matrix, about its own origin, on top of `rotate`."""
        _write(self._xpy, self._xpy.world._transforms.turn, rotation)

    def ride(self, carrier: Node | None) -> None:
        """Moves with another node from where it is now. None lets go, and it stays where it is."""
        attachments = self._xpy.world._attachments
        if carrier is None or carrier._xpy.removed or self._xpy.removed:
            attachments.release(self._xpy, keep_place=True)
        else:
            attachments.attach(self._xpy, carrier._xpy)


def _write(record: Record, column: Array, given: ArrayLike) -> None:
    if not record.removed:
        world, before = record.world, column[record.row].copy()
        world._transforms.write(column, np.array([record.row]), np.asarray(given, float))
        if world._post.current and abs(column[record.row] - before).max() > _CATCHING_UP:
            world._history.note_move(record)
