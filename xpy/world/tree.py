"""The life of nodes: how they are made, reset, disabled and removed."""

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
        self._setting_up: set[Record] = set()

    def add(self, schema: Schema, parent: Record | None, at: Token) -> Record:
        row = self._world._transforms.add(parent.row if parent else 0)
        record = Record(self._world, schema, parent, at, next(self._numbers), row)
        record.made = self._world._steps
        self.size += 1
        if parent:
            parent.children.append(record)
        if schema.batched:
            self._world._batches.enrol(record)
        return record

    def spawn(self, schema: Schema, parent: Record, given: dict[str, Any]) -> Record:
        if parent.removed:
            raise ValueError("a node that has been removed cannot spawn; let its parent do it")
        if self.size >= MAX_NODES:
            raise ValueError(f"a world holds at most {MAX_NODES:,} nodes")
        record = self.add(schema, parent, parent.at)
        record.spawned, record.given = True, given
        record.number_among_siblings(schema.name)
        record.node.__dict__.update(schema.fresh(given))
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
        record.broken, record.live = True, False
        self._quieten(record)

    def begin(self, top: Record, announce: Callable[[], None] | None = None) -> None:
        """Sets up a subtree and wakes it. `announce` runs before any `activated` is fired."""
        with self._world._waking.changing():
            self._set_up(list(top.subtree()))
            self._world._waking.review([top], announce)

    def reset(self, records: Iterable[Record]) -> None:
        records = list(records)
        if not self._setting_up.isdisjoint(records):
            raise ValueError("a node cannot be reset while it is being set up")
        with self._world._waking.changing():
            self._restore(records)
            self._set_up(records)
            self._world._waking.review([child for each in records for child in each.children])

    def restart(self, root: Record, announce: Callable[[], None]) -> None:
        """Returns the whole world to how it began, firing nothing on the way."""
        if self._setting_up:
            raise ValueError("the world cannot restart while a node is being set up")
        records = list(root.subtree())
        with self._world._waking.changing():
            for record in records:
                self._world._waking.turn(record, False)
            self._restore(records)
            self.begin(root, announce)

    def remove(self, top: Record) -> None:
        world = self._world
        with world._waking.changing():
            world._waking.put_to_sleep(top)
            # A hook may have got there first.
            if top.removed:
                return
            for record in reversed(list(top.subtree())):
                world._waking.turn(record, False)
                record.broken = record.removed = True
                record.live = False
                self._clear(record)
                world._attachments.release_all(record)
                world._transforms.remove(record.row)
                # Whoever still holds the node finds it at the origin, not where another node is.
                record.row = 0
                self.size -= 1
            if top.parent:
                top.parent.children.remove(top)
            world._batches.forget_rows()

    def _set_up(self, records: list[Record]) -> None:
        for record in records:
            node, schema = record.node, record.schema
            if record.broken or record.live:
                continue
            self._setting_up.add(record)
            try:
                if "setup" in schema.hooks:
                    node.setup()
                record.live = not record.broken
                for watcher in schema.watchers:
                    watcher(node)
            except (Exception, SystemExit) as error:
                self.fail(record, error)
            finally:
                self._setting_up.discard(record)

    def _restore(self, records: list[Record]) -> None:
        world = self._world
        world._post.spend(len(records))
        for record in records:
            for child in [child for child in record.children if child.spawned and not child.role]:
                self.remove(child)
            if record.removed:
                continue
            self._clear(record)
            record.live = record.broken = False
            record.let, record.updating, record.jumped = None, True, world._steps
            record.epoch = world._post.now if record.awake else 0
            record.node.__dict__.update(record.schema.fresh(record.given))
            if not record.role or record.role == "navigator":
                world._transforms.straighten(record.row)
            world._batches.refresh(record)

    def _clear(self, record: Record) -> None:
        world = self._world
        world._post.cancel_all(record)
        self._quieten(record)
        world._attachments.release(record, keep_place=False)
        world._space._review(record, record.drawn)
        world._space._block(record, False, False)
        for key in list(record.drawn or ()):
            world._drawings.erase(record, key)
        for key in list(record.published or ()):
            world._published.put(record, key, None)
        while record.listeners:
            record.listeners.pop().stop()

    def _quieten(self, record: Record) -> None:
        world = self._world
        for attribute in list(record.glides or ()):
            world._glides.stop(record, attribute)
        for timer in world._post.timers(record):
            world._post.cancel(timer)
        world._zones.remove(record)
        world._batches.refresh(record)
