"""The life of nodes: how they are made, woken, reset, disabled and removed."""

from collections.abc import Callable, Iterable
from itertools import count
from typing import TYPE_CHECKING, Any

from xpy.language.source import Token
from xpy.language.syntax import MAX_NODES
from xpy.world.faults import report_failure
from xpy.world.record import Record
from xpy.world.schema import Schema

if TYPE_CHECKING:
    from xpy.world.world import World


class Tree:
    def __init__(self, world: "World") -> None:
        self.size = 0
        self._world = world
        self._numbers = count()
        self._setting_up = 0

    def add(self, schema: Schema, parent: Record | None, at: Token) -> Record:
        row = self._world._transforms.add(parent.row if parent else 0)
        record = Record(self._world, schema, parent, at, next(self._numbers), row)
        self.size += 1
        if parent:
            parent.children.append(record)
        if schema.batched:
            self._world._batches.enrol(record)
        return record

    def spawn(self, schema: Schema, parent: Record, given: dict[str, Any]) -> Record:
        if self.size >= MAX_NODES:
            raise ValueError(f"a world holds at most {MAX_NODES:,} nodes")
        record = self.add(schema, parent, parent.at)
        record.spawned, record.given = True, given
        record.number_among_siblings(schema.name)
        record.node.__dict__.update(given)
        self.guard(record, schema.cls.__init__, record.node)
        return record

    def guard(self, record: Record, call: Callable[..., object], *arguments: Any) -> None:
        """Runs a behaviour's code, which must not be able to stop the show."""
        try:
            call(*arguments)
        except (Exception, SystemExit) as error:
            self.fail(record, error)

    def fail(self, record: Record, error: BaseException, report: bool = True) -> None:
        if report:
            report_failure(self._world._faults, record, error)
        record.broken = True
        self._quieten(record)

    def begin(self, top: Record, announce: Callable[[], None] | None = None) -> None:
        """Sets up a subtree and wakes it. `announce` runs before any `activated` is fired."""
        self._set_up(list(top.subtree()))
        if not self._setting_up:
            self.settle(top, announce)

    def reset(self, records: Iterable[Record]) -> None:
        """The first record is above all the others."""
        records = list(records)
        self._restore(records)
        self._set_up([record for record in records if not record.removed])
        for record in records:
            if not record.removed:
                for child in record.children:
                    self.settle(child)

    def restart(self, root: Record, announce: Callable[[], None]) -> None:
        """Returns the whole world to how it began, firing nothing on the way."""
        records = list(root.subtree())
        for record in records:
            if record.awake:
                self._turn(record, False)
        self._restore(records)
        self.begin(root, announce)

    def remove(self, top: Record) -> None:
        if top.removed:
            return
        self._sleep(top)
        for record in reversed(list(top.subtree())):
            record.broken = record.removed = True
            self._clear(record)
            self._world._attachments.release_all(record)
            self._world._transforms.remove(record.row)
            # Whoever still holds the node finds it at the origin, not where another node is.
            record.row = 0
            self.size -= 1
        if top.parent:
            top.parent.children.remove(top)

    def let_wake(self, record: Record, children: frozenset[Record] | None) -> None:
        record.let = children
        if not self._setting_up:
            # The old state ends before the new one begins.
            for child in sorted(record.children, key=lambda child: not child.awake):
                self.settle(child)

    def settle(self, top: Record, announce: Callable[[], None] | None = None) -> None:
        """Wakes a subtree or puts it to sleep, if its parent would have it so."""
        if top.awake == _may_wake(top):
            return
        if top.awake:
            self._sleep(top)
            return
        woken, waiting = [], [top]
        while waiting:
            record = waiting.pop()
            if _may_wake(record) and not record.awake:
                self._turn(record, True)
                woken.append(record)
                waiting.extend(reversed(record.children))
        if announce:
            announce()
        for record in woken:
            if record.awake:
                self._greet(record, "activated", "wake")

    def _sleep(self, top: Record) -> None:
        awake = [record for record in top.subtree() if record.awake]
        # All fire before any sleeps, so that their links still hear it.
        for record in awake:
            self._greet(record, "deactivated", "sleep")
        for record in awake:
            if record.awake:
                self._turn(record, False)

    def _greet(self, record: Record, event: str, hook: str) -> None:
        node = record.node
        if self._world.tracing or event in node.__dict__:
            getattr(node, event).fire()
        if hook in record.schema.hooks and not record.broken:
            self.guard(record, getattr(node, hook))

    def _turn(self, record: Record, awake: bool) -> None:
        world = self._world
        record.awake = awake
        record.epoch = world._post.now - record.epoch
        if record.waiting:
            (world._post.resume if awake else world._post.pause)(record)
        if record.drawn:
            world._drawings.refresh(record)
        if record.published:
            world._published.refresh(record)
        if record.glides:
            world._glides.refresh(record)
        if record.zone:
            world._zones.refresh(record)
        if record.batch:
            world._batches.refresh(record)

    def _set_up(self, records: list[Record]) -> None:
        self._setting_up += 1
        for record in records:
            node, schema = record.node, record.schema
            if record.removed or record.live:
                continue
            try:
                if "setup" in schema.hooks:
                    node.setup()
                record.live = True
                for watcher in schema.watchers:
                    watcher(node)
            except (Exception, SystemExit) as error:
                self.fail(record, error)
        self._setting_up -= 1

    def _restore(self, records: list[Record]) -> None:
        world = self._world
        for record in records:
            if record.removed:
                continue
            for child in [child for child in record.children if child.spawned and not child.role]:
                self.remove(child)
            self._clear(record)
            record.live = record.broken = False
            record.let, record.updating = None, True
            record.epoch = world._post.now if record.awake else 0
            record.node.__dict__.update(record.schema.defaults(), **record.given)
            if not record.role or record.role == "navigator":
                world._transforms.straighten(record.row)
            world._batches.refresh(record)

    def _clear(self, record: Record) -> None:
        world = self._world
        world._post.cancel_all(record)
        self._quieten(record)
        world._attachments.release(record, keep_place=False)
        for key in list(record.drawn or ()):
            world._drawings.erase(record, key)
        for key in list(record.published or ()):
            world._published.put(record, key, None)

    def _quieten(self, record: Record) -> None:
        world = self._world
        for attribute in list(record.glides or ()):
            world._glides.stop(record, attribute)
        for timer in world._post.timers(record):
            world._post.cancel(timer)
        world._zones.remove(record)
        world._batches.refresh(record)


def _may_wake(record: Record) -> bool:
    parent = record.parent
    if record.removed or parent is None:
        return not record.removed
    return parent.awake and (parent.let is None or record in parent.let)
