"""Holds a frame rate by choosing how far to draw. It is told how long frames take."""

from dataclasses import replace
from math import exp, inf, log

from xpy.world.frame import Surroundings

# Frames are judged in spells of at least this many, and this many seconds.
_SPELL_FRAMES, _SPELL_SECONDS = 5, 0.15
# As shares of the time that a frame may take: slower than this is too slow, and room to spare is
# used up only this far. Between the two, nothing moves.
_TOO_SLOW, _EASY = 1.04, 0.88
# A frame's cost grows with the square or the cube of the distance, so this never overshoots much.
_GAIN = 0.35
_LONGEST_STRIDE = 0.4
# Where no spare time shows, it feels its way out in strides that grow between these.
_FIRST_CREEP, _LONGEST_CREEP = 0.005, 0.06
# After going too far it waits before trying again, twice as long each time.
_FIRST_WAIT, _LONGEST_WAIT = 8.0, 64.0


class Horizon:
    """Distances are worked with as logarithms, so that a stride looks the same near and far."""

    def __init__(self) -> None:
        self.distance = inf
        self._target = 0.0
        self._place = self._goal = self._most = inf
        self._speed = 0.0
        self._spell: list[tuple[float, float, float]] = []
        self._slowness = 0.0
        """What a frame takes with the fog right in, if that is too long all the same."""
        self._good: float | None = None
        """While it is going out: the farthest place at which frames were quick enough."""
        self._wall = inf
        """Where going out last made them too slow."""
        self._creep, self._wait, self._waiting = _FIRST_CREEP, _FIRST_WAIT, 0.0
        self._settled_work = 0.0

    def update(
        self, seconds: float, work: float, target: float, limits: tuple[float, float]
    ) -> float:
        """Takes the last frame's length, and how much of it is not known to have been waiting.

        Gives the distance for the next frame, within `limits`. `target` is in frames a second.
        """
        least, most = log(limits[0]), log(limits[1])
        if target != self._target:
            self._target, self._slowness, self._waiting = target, 0.0, 0.0
        if self._goal == self._place == self._most:
            # With nothing to hold it in, it keeps up with a scene's own fog as that recedes.
            self._place = self._goal = most
        self._most = most
        self._place, self._goal = (min(max(x, least), most) for x in (self._place, self._goal))
        self._spell.append((seconds, min(work, seconds), self._place))
        self._waiting -= seconds
        length = sum(frame[0] for frame in self._spell)
        if len(self._spell) >= _SPELL_FRAMES and length >= _SPELL_SECONDS:
            self._goal = min(max(self._judge(least), least), most)
            self._speed = abs(self._goal - self._place) / len(self._spell)
            self._spell.clear()
        gap = self._goal - self._place
        self._place = (
            self._goal
            if abs(gap) <= self._speed * 1.001
            else self._place + self._speed * gap / abs(gap)
        )
        self.distance = limits[1] if self._place == most else max(exp(self._place), limits[0])
        return self.distance

    def _judge(self, least: float) -> float:
        """Where to go in the next spell."""
        # The two longest frames are left out: they may be hitches, which distance would not cure.
        usual = sorted(self._spell)[:-2]
        seconds, work, place = (sum(column) / len(usual) for column in zip(*usual, strict=True))
        if seconds < 0.8 * self._slowness:
            self._slowness = seconds
        allowed = max(1 / self._target, 1.15 * self._slowness)
        if seconds <= _TOO_SLOW * allowed:
            return self._go_out(place, seconds, work, allowed)
        good, self._good, self._creep = self._good, None, _FIRST_CREEP
        if max(frame[2] for frame in self._spell) <= least:
            self._slowness, self._waiting = seconds, 0.0
        elif good is not None:
            # The screen's refresh makes a near miss look like half the rate, so only step back.
            is_again = abs(place - self._wall) < 0.15
            self._wait = min(2 * self._wait, _LONGEST_WAIT) if is_again else _FIRST_WAIT
            self._wall, self._waiting, self._settled_work = place, self._wait, 0.0
            self._place = min(self._place, good)
            return good - 0.03
        self._waiting, self._settled_work = max(self._waiting, 1.0), 0.0
        return min(
            self._goal, place - min(_GAIN * log(seconds / (_EASY * allowed)), _LONGEST_STRIDE)
        )

    def _go_out(self, place: float, seconds: float, work: float, allowed: float) -> float:
        self._settled_work = self._settled_work or work
        if self._waiting > 0 and work > 0.7 * self._settled_work:
            self._good = None
            return self._goal
        self._waiting = 0.0
        stride = min(_GAIN * log(_EASY * allowed / max(work, 1e-9)), _LONGEST_STRIDE / 2)
        if work > 0.95 * seconds:
            # Some drivers wait for the screen in the midst of drawing, which then looks like work.
            stride = max(stride, self._creep)
            self._creep = min(1.3 * self._creep, _LONGEST_CREEP)
        if place < self._wall + 0.1 and place + stride > self._wall - 0.1:
            stride = min(stride, 2 * _FIRST_CREEP)
        if stride < _FIRST_CREEP:
            self._good = None
            return self._goal
        self._good = place
        return max(self._goal, place + 2 * stride if stride < 0.02 else place + stride)


def lost_in_fog(surroundings: Surroundings) -> float:
    """How far off things are the same as the sky. In a fog with a colour, they never are."""
    return max(surroundings.fog) if surroundings.fog and surroundings.fog_color is None else inf


def limits_of(surroundings: Surroundings) -> tuple[float, float]:
    """The least and the greatest distance. Beyond what the scene shows, nothing would change."""
    least, most = (max(limit, 1e-6) for limit in surroundings.fog_limits)
    most = min(most, max(min(surroundings.clip[1], lost_in_fog(surroundings)), 1e-6))
    return min(least, most), most


def rolled_in(surroundings: Surroundings, distance: float) -> Surroundings:
    """With the fog and the far plane no farther off than that."""
    near, far = surroundings.clip
    if not distance < far:
        return surroundings
    start, end = surroundings.fog or (far, far)
    if distance < end:
        # From no fog at all, a band of it opens gradually.
        start, end = min(start, max(0.6 * end, distance * start / end)) * distance / end, distance
    return replace(surroundings, fog=(start, end), clip=(near, distance))
