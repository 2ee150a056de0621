"""An actor that makes its own motion."""

from bisect import bisect_right
from functools import cache, lru_cache
from typing import Annotated, Any

from xpy import Checker, Kind, Site, attribute, event, message, state, watch
from xpy.motion import Motion, MotionError
from xpy.motion.puppet import (
    SHIPPED,
    SUFFIX,
    Move,
    Queued,
    perform,
    read_move,
    shipped_file,
    starts,
)
from xpy.nodes.figures.actor import Actor
from xpy.nodes.figures.names import guess


class _Motion(Kind):
    wanted = f"a motion ({', '.join(SHIPPED)}, or a {SUFFIX} file)"

    def read(self, text: str, site: Site) -> Any:
        return site.read(Move, text) if "." in text else self.parse(text)

    def parse(self, text: str) -> Any:
        if text.strip().lower() not in SHIPPED:
            raise ValueError(guess(text, SHIPPED) or f'For your own, write "{text}{SUFFIX}".')
        return _shipped(text.strip().lower())

    def coerce(self, value: Any) -> Any:
        return value if isinstance(value, Move) else self.parse(str(value))

    def show(self, value: Any) -> Any:
        return value.name


class _Motions(Kind):
    wanted = f"some motions ({', '.join(SHIPPED)}, or {SUFFIX} files)"
    words = 10_000

    def read(self, text: str, site: Site) -> Any:
        return tuple(_ONE.read(word, site) for word in text.replace(",", " ").split())

    def coerce(self, value: Any) -> Any:
        words = value.replace(",", " ").split() if isinstance(value, str) else value
        return tuple(map(_ONE.coerce, words))

    def show(self, value: Any) -> Any:
        return [move.name for move in value]


_ONE = _Motion()
OneMotion = Annotated[Move, _ONE]
Motions = Annotated[tuple[Move, ...], _Motions()]


class Puppet(Actor):
    """An actor that performs a queue of the Puppet Maker's motions."""

    motions: Motions = attribute((), "The queue that it begins with.", fixed=True)
    noise: bool = attribute(False, "Whether motions that are queued from now on get noise.")
    seed: int | None = attribute(None, "Fixes its noise, which is otherwise left to chance.")
    queued: int = state(0, "How many motions are in its queue.")
    _queue: Any = state(())
    _chance: int = state(0)

    changed = event("Its queue has changed.", motions=str)

    def check(self, checker: Checker) -> None:
        if self.clip:
            checker.error('a puppet plays "motions". For a clip, use an actor.', "clip")
        try:
            _performed(tuple(map(Queued, self.motions)), 0, self.loop)
        except MotionError as error:
            checker.error(f"{error}.", "motions")
        self.clip = self.clip or _rest()
        super().check(checker)

    def setup(self) -> None:
        self._chance = self.random.getrandbits(32)
        self._queue = tuple(Queued(move, self.noise) for move in self.motions)
        self.queued = len(self._queue)
        self._first = self._original = _rest()
        self.clip = self._performance()

    @message
    def add(self, motion: OneMotion) -> None:
        """Puts a motion at the end of its queue."""
        self._requeue((*self._queue, Queued(motion, self.noise)))

    @message
    def clear(self) -> None:
        """Empties its queue, and it comes to rest."""
        self._requeue(())

    @property
    def queue(self) -> tuple[Queued, ...]:
        """Each motion, and whether it has noise."""
        return tuple(self._queue)

    @property
    def performing(self) -> int:
        """The place in the queue of the last motion that has begun, or -1."""
        return bisect_right(starts(self._queue, self.loop), self.time) - 1

    def motion(self) -> Motion:
        """The whole queue, played once from rest, for `xpy.motion.save`."""
        return perform(self._queue, self._seed)

    @property
    def _seed(self) -> int:
        return self._chance if self.seed is None else self.seed

    def _performance(self) -> Motion:
        is_noisy = any(each.noisy for each in self._queue)
        return _performed(self._queue, self._seed * is_noisy, self.loop) if self._queue else _rest()

    def _requeue(self, queue: tuple[Queued, ...]) -> None:
        before, self._queue = self._queue, queue
        try:
            clip = self._performance()
        except MotionError as error:
            self._queue = before
            self.complain(f"{error}.")
            return
        self._stage(clip, self.time if before and queue else 0, self.blend, _rest())
        self.active, self.queued = True, len(queue)
        self.changed.fire(" ".join(each.move.name for each in queue))

    def _end_clip(self) -> None:
        if self._queue or self.clip is not _rest():
            super()._end_clip()

    @watch("loop", "seed")
    def _rejoin(self) -> None:
        if self._queue and (clip := self._performance()) is not self.clip:
            self.revise(clip, self.blend)


# Puppets with one queue and no noise share a clip, and are posed together.
_performed = lru_cache(256)(perform)


@cache
def _shipped(name: str) -> Move:
    return read_move(shipped_file(name))


@cache
def _rest() -> Motion:
    return perform([])
