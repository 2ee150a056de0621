"""Finds and cuts loops of messages that have no time between them."""

from collections import Counter, deque
from collections.abc import Sequence

from xpy.language import catalogue
from xpy.language.diagnostics import Diagnostics
from xpy.world.letters import Letter, Route

MAX_CHAIN = 1000
_MOST_NAMED = 8
_MOST_TRIES = 5


class Loops:
    """A route that has looped gets MAX_CHAIN turns a step, so that it cannot stall the show."""

    def __init__(self, faults: Diagnostics) -> None:
        self._faults = faults
        self._turns: Counter[Route] = Counter()
        self._tries = 0

    def begin_step(self) -> None:
        self._turns.clear()
        self._tries = 0

    def is_spent(self, route: Route) -> bool:
        self._turns[route] += 1
        return self._turns[route] > MAX_CHAIN

    def cut(self, letter: Letter) -> bool:
        """Whether this letter's long chain of causes was a loop."""
        loop = _loop(letter)
        self._stop(loop)
        return bool(loop)

    def stem(self, letter: Letter, queue: deque[Letter]) -> int:
        """Ends a flood of letters, and says how many innocent ones are left."""
        counts = Counter(each[0] for each in queue)
        busiest = [route for route, count in counts.most_common() if count > MAX_CHAIN]
        self._stop(list(dict.fromkeys([*_loop(letter), *busiest])) or [letter[0]])
        self._tries += 1
        kept = [each for each in queue if self._turns[each[0]] < MAX_CHAIN]
        queue.clear()
        if self._tries < _MOST_TRIES:
            queue.extend(kept)
        return len(queue)

    def _stop(self, routes: Sequence[Route]) -> None:
        if not all(route.looped for route in routes):
            self._faults.report(catalogue.MESSAGE_LOOP, routes[0].at, chain=chain(routes))
        for route in routes:
            route.looped, self._turns[route] = True, MAX_CHAIN


def _loop(last: Letter) -> list[Route]:
    """The routes that brought the same message to the same node more than once, in order."""
    steps = []
    letter: Letter | None = last
    while letter:
        steps.append(letter[:2])
        letter = letter[5]
    counts = Counter(steps)
    return list(dict.fromkeys(step[0] for step in reversed(steps) if counts[step] > 1))


def chain(routes: Sequence[Route]) -> str:
    more = f", and {len(routes) - _MOST_NAMED} more" if len(routes) > _MOST_NAMED else ""
    return ", ".join(map(str, routes[:_MOST_NAMED])) + more
