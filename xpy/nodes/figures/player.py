"""Keeps an actor's plans. Every change makes new ones that carry on from the same place."""

from typing import NamedTuple

import numpy as np

from xpy.motion.retarget import Take, rest_take
from xpy.nodes.figures.figure import Figure
from xpy.nodes.figures.layers import STANDING, Journey, Layer, Playing, carried

_MOST_FADING = _MOST_GESTURES = 6


class Settings(NamedTuple):
    figure: Figure
    axes: np.ndarray
    """From the rig to the actor's parent."""
    speed: float
    loop: bool
    travel: bool
    mix: Take | None
    share: float


class Player:
    """Times are on the actor's clock."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.take = rest_take(settings.figure.rig)
        self._main = Layer(self.take)
        self._fading: list[Layer] = []
        self._gestures: list[Layer] = []
        self.playing = Playing(settings.figure, (self._main,), STANDING, {})

    @property
    def is_moving(self) -> bool:
        return bool(self._fading or self._gestures or (self._main.speed and self.take.seconds))

    @property
    def lap(self) -> float:
        """How long its take lasts at this speed."""
        return self.take.seconds / self._main.speed

    def time(self, now: float) -> float:
        """How far into its take it is."""
        time, length = self._main.time(now), self.take.seconds
        # The very end of a lap stays the end, so that it can be sought.
        return time % length if time > length > 0 else min(time, length)

    def time_left(self, now: float) -> float | None:
        """Until its take ends or comes round, if it ever will."""
        if not self._main.speed:
            return None
        return (self.take.seconds - self.time(now)) / self._main.speed

    def adjust(self, now: float, settings: Settings, take: Take | None = None) -> None:
        """`take` is the same motion, fitted afresh."""
        at = self.time(now)
        if settings.figure.rig is not self.take.rig:
            self._fading, self._gestures, self.take = [], [], rest_take(settings.figure.rig)
        self.settings, self.take = settings, take or self.take
        self._plan(now, at)

    def begin(self, now: float, take: Take | None, at: float, fade: float) -> None:
        take = take or rest_take(self.take.rig)
        shown = [it._replace(carries=0) for it in self.playing.layers if it.branch is None]
        self._fading = shown[-_MOST_FADING:] if fade else []
        self.take, self._main = take, Layer(take, began=now, fade=fade)
        self._plan(now, at, skids=True)

    def seek(self, now: float, at: float) -> None:
        # Once the laps so far are part of the journey, the same journey serves any time in this.
        self._plan(now, self.time(now))
        journey = self.playing.journey
        self._plan(now, min(at, self.take.seconds))
        self.playing = self.playing._replace(journey=journey)

    def gesture(self, now: float, take: Take, joint: int, fade: float) -> None:
        branch, fade = tuple(take.rig.branch(joint)), min(fade, take.seconds / 2)
        layer = Layer(take, branch, 0, now, 1, False, now, now + take.seconds, fade)
        self._gestures = [*self._gestures, layer][-_MOST_GESTURES:]
        self._plan(now, self.time(now))

    def _layers(self, now: float, at: float) -> list[Layer]:
        """The take, and whatever is mixed with it."""
        _, _, speed, loop, travel, mix, share = self.settings
        length = self.take.seconds
        share = share if mix else 0
        if mix and length and (both := length + (mix.seconds - length) * share):
            # The two are stretched to one length, so that their steps fall together.
            speed *= length / both
        take, carries = self.take.looped if loop else self.take, travel * (1 - share)
        veer = carries * take.route[-1, 3] + (travel * share * mix.route[-1, 3] if mix else 0)
        main = self._main._replace(take=take, at=at, since=now, speed=speed, loops=loop, veer=veer)
        if not (mix and share):
            return [main._replace(carries=carries)]
        ratio = mix.seconds / length if length else 1
        other = main._replace(take=mix.looped if loop else mix, at=at * ratio, speed=speed * ratio)
        return [
            main._replace(carries=carries),
            other._replace(weight=share, carries=travel * share),
        ]

    def _plan(self, now: float, at: float, skids: bool = False) -> None:
        before, (figure, axes, *_) = self.playing, self.settings
        layers = self._layers(now, at)
        self._main = main = layers[0]
        # A clock counts whole ticks, so a timer may ring a hair early.
        if now + 1e-6 >= main.began + main.fade:
            self._fading = []
        self._gestures = [layer for layer in self._gestures if now + 1e-6 < layer.ends]
        pile = (*self._fading, *layers, *self._gestures)
        after = Playing(figure, pile, STANDING, dict(figure.bends))
        heading = before.heading(now) - carried(layers, now)[3]
        axes, since = axes @ figure.rig.yaw(heading), before.journey.heading - heading
        skid, began, fade = before.journey.skid, before.journey.began, before.journey.fade
        skid = figure.rig.yaw(since) @ (before.velocity(now) if skids else skid)
        if skids:
            skid, began, fade = (skid - after.velocity(now)) * bool(main.fade), now, main.fade
        journey = Journey(STANDING.anchor, axes, skid, began, fade, heading)
        anchor = before.offset(now) - after._replace(journey=journey).offset(now)
        self.playing = after._replace(journey=journey._replace(anchor=anchor))
