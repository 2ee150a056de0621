"""Attributes that move evenly to a new value."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from xpy.world.declarations import Attribute
from xpy.world.inputs import to_ticks
from xpy.world.kinds import differs
from xpy.world.letters import Waiting
from xpy.world.record import Record

if TYPE_CHECKING:
    from xpy.world.world import World


@dataclass(slots=True, eq=False)
class Glide:
    record: Record
    attribute: Attribute
    start: Any
    end: Any
    began: int
    """On its node's clock, so that it waits while the node sleeps."""
    ticks: int
    ending: Waiting

    def advance(self) -> None:
        share = min(max(self.record.clock - self.began, 0) / self.ticks, 1)
        value = self.attribute.kind.blend(self.start, self.end, share)
        if differs(value, self.record.node.__dict__[self.attribute.python_name]):
            self.attribute.store(self.record.node, value)


class Glides:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._running: dict[Glide, None] = {}

    def start(self, record: Record, attribute: Attribute, value: Any, seconds: float) -> None:
        ticks = to_ticks(seconds)
        if ticks <= 0:
            attribute.__set__(record.node, value)
            return
        end = attribute.coerce(value)
        if record.glides and attribute in record.glides:
            record.glides[attribute].advance()
            self.stop(record, attribute)
        start = record.node.__dict__[attribute.python_name]
        # A timer ends it, so that messages due at that moment find the final value.
        ending = self._world._post.timer(record, ticks, attribute.__set__, record.node, end)
        glide = Glide(record, attribute, start, end, record.clock, ticks, ending)
        record.glides = record.glides or {}
        record.glides[attribute] = glide
        self.refresh(record)

    def stop(self, record: Record, attribute: Attribute) -> None:
        if record.glides and (glide := record.glides.pop(attribute, None)):
            self._running.pop(glide, None)
            self._world._post.cancel(glide.ending)

    def refresh(self, record: Record) -> None:
        for glide in (record.glides or {}).values():
            if record.awake:
                self._running[glide] = None
            else:
                self._running.pop(glide, None)

    def advance(self) -> None:
        for glide in list(self._running):
            if glide in self._running:
                self._world._tree.guard(glide.record, glide.advance)
