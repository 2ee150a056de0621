"""Lasting holes."""

from typing import Literal, Self

import numpy as np

from xpy import Batch, Node, Vector, attribute, event, message, state, watch
from xpy.bsp import Solid
from xpy.nodes.carving import Operation
from xpy.nodes.object import Object
from xpy.nodes.solids import rehearse, relative
from xpy.nodes.tools import Tool, is_within, party, touches

_OPERATIONS: dict[str, Operation] = {
    "difference": "subtract",
    "union": "add",
    "intersection": "intersect",
    "symmetricDifference": "toggle",
}
_MOST_BITES = 8


class Cutter(Tool):
    """Cuts its shape out of walls, for good. A wall's `reset` mends it."""

    drawn = False
    operation: Literal["difference", "union", "intersection", "symmetricDifference"] = attribute(
        "difference",
        "What is left: the wall without it, both, what they share, or what they do not share.",
    )
    drilling: bool = attribute(False, "Whether it cuts wherever it goes.")
    range: float = attribute(100, "How far `shoot` reaches.", minimum=0)
    _bitten: dict[Object, tuple[np.ndarray, Solid]] = state({})
    """Where it last drilled each object, as that sees it, and what it left."""

    has_cut = event(
        "It has changed an object: at each blast or shot, and when a drill first bites.",
        name="cut",
        object=Node,
        position=Vector,
    )
    missed = event("A blast or a shot changed nothing.")

    def setup(self) -> None:
        rehearse("cut")
        super().setup()

    @message
    def blast(self, position: Vector | None = None) -> None:
        """Cuts once where it is, or at that place in the world."""
        placed = self.placed_solid()
        if placed is None:
            return
        solid, matrix = placed
        centre = self.world_position if position is None else position
        matrix[:3, 3] += np.subtract(centre, self.world_position)
        changed = False
        for node in self._overlapped(solid, matrix):
            if self._apply(node, solid, matrix):
                changed = True
                self.has_cut.fire(party(node), centre)
        if not changed:
            self.missed.fire()

    @message
    def shoot(self) -> None:
        """Blasts the first thing straight ahead: along the +Y of the node that it is in."""
        parent = self.parent
        assert parent
        start, ahead = np.array(self.world_position), parent.world_matrix[:3, 1]
        end = start + ahead * self.range / max(float(np.linalg.norm(ahead)), 1e-12)
        for node, point, _, _ in self.world.space.raycast(start, end):
            is_own = is_within(node, self if parent.parent is None else parent)
            if isinstance(node, Object) and not is_own and self._stops_shots(node):
                self.blast(point)
                return
        self.missed.fire()

    @message
    def start(self) -> None:
        """Starts drilling."""
        self.drilling = True

    @message
    def stop(self) -> None:
        """Stops drilling."""
        self.drilling = False

    @classmethod
    def sense_all(cls, batch: Batch[Self]) -> None:
        super().sense_all(batch)
        for node in batch.nodes:
            if node.drilling:
                node._drill()

    def _is_busy(self) -> bool:
        return self.drilling or super()._is_busy()

    @watch("drilling")
    def _switch(self) -> None:
        self._bitten = {}
        self._keep_busy()

    def _stops_shots(self, node: Object) -> bool:
        return self._takes(node) or (node.drawn and (node.wall or node.floor))

    def _apply(self, node: Object, solid: Solid, matrix: np.ndarray) -> bool:
        # These would add to, or wipe out, a wall that it has only come close to.
        if self.operation != "difference" and not touches(node, solid, matrix):
            return False
        try:
            return node.cut(solid, matrix, _OPERATIONS[self.operation])
        except ValueError as error:
            self.complain(f'"{node}" cannot be cut any more: {error}.')
            return False

    def _drill(self) -> None:
        if (placed := self.placed_solid()) is None:
            return
        solid, matrix = placed
        before = self.previous_matrix @ np.linalg.pinv(self.world_matrix) @ matrix
        bites = _bites(solid, before, matrix)
        bitten = {}
        for node in self._overlapped(solid, before, matrix):
            seen, last = relative(node.world_matrix, matrix), self._bitten.get(node)
            if seen is None:
                continue
            # A wall that has been reset has another solid.
            if last and (node.placed_solid() or [None])[0] is not last[1]:
                last = None
            if last and np.allclose(seen, last[0], rtol=0, atol=1e-4):
                bitten[node] = last
                continue
            has_changed = any([self._apply(node, solid, bite) for bite in bites])  # noqa: C419
            if has_changed and not last:
                self.has_cut.fire(party(node), self.world_position)
            if (has_changed or last) and (left := node.placed_solid()):
                bitten[node] = seen, left[0]
        self._bitten = bitten


def _bites(solid: Solid, before: np.ndarray, now: np.ndarray) -> list[np.ndarray]:
    """Enough places along its way that a quick stroke leaves a slot, and not a row of holes."""
    sides = np.ptp(solid.bounds, axis=0) * np.linalg.norm(now[:3, :3], axis=0)
    way = now[:3, 3] - before[:3, 3]
    count = min(int(np.linalg.norm(way) / max(sides.min() / 3, 1e-9)) + 1, _MOST_BITES)
    bites = np.tile(now, (count, 1, 1))
    bites[:, :3, 3] -= np.arange(count)[::-1, None] * way / count
    return list(bites)
