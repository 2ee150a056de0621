"""Nodes that fire when a visitor is somewhere, does something there, or when time is up."""

from xpy import (
    BoundEvent,
    Box,
    Checker,
    Node,
    Seconds,
    Sphere,
    Visitor,
    attribute,
    event,
    message,
    state,
    watch,
)


class Trigger(Node):
    """What all triggers share. One with no sphere or box covers all space."""

    sphere: Sphere | None = attribute(None, "Its volume, in its parent's frame.")
    box: Box | None = attribute(None, "Its volume, if it has no sphere.")
    init_state: bool = attribute(True, "Whether it starts enabled.", fixed=True)
    once: bool = attribute(False, "Each event fires one time only, until `enable` or a reset.")
    enabled: bool = state(True, "Whether it is enabled.")
    _spent: set[BoundEvent] = state(set())

    def check(self, checker: Checker) -> None:
        if self.sphere and self.box:
            checker.error("a trigger has a sphere or a box, not both.", "box")

    def setup(self) -> None:
        self.enabled = self.init_state

    @message
    def enable(self) -> None:
        """Lets it fire. A visitor who is already inside enters now."""
        self.enabled = True
        self._spent.clear()

    @message
    def disable(self) -> None:
        """Stops it firing."""
        self.enabled = False

    def trip(self, fired: BoundEvent, visitor: Visitor | None = None, *data: object) -> None:
        """Fires one of its events, unless it is disabled or `once` forbids."""
        if self.enabled and fired not in self._spent:
            if self.once:
                self._spent.add(fired)
            fired.fire(*data, user=visitor)


class UserTrigger(Trigger):
    """Fires when a visitor's head comes into its volume, and when it leaves."""

    enter = event("A visitor has come in.", user=Visitor)
    exit = event("A visitor has left.", user=Visitor)

    @watch("enabled", "sphere", "box")
    def _arm(self) -> None:
        self.sense("head" if self.enabled else None, self.sphere or self.box)

    def on_enter(self, visitor: Visitor) -> None:
        self.trip(self.enter, visitor)

    def on_exit(self, visitor: Visitor) -> None:
        self.trip(self.exit, visitor)


class _Clickable(Trigger):
    button1 = event("Button 1 went down on it.", user=Visitor)
    button2 = event("Button 2 went down on it.", user=Visitor)
    button3 = event("Button 3 went down on it.", user=Visitor)
    button4 = event("Button 4 went down on it.", user=Visitor)

    def on_press(self, visitor: Visitor, button: int) -> None:
        if 1 <= button <= 4:
            self.trip(getattr(self, f"button{button}"), visitor)


class WandTrigger(_Clickable):
    """Fires when a wand comes into its volume, leaves it, or is clicked there."""

    enter = event("A wand has come in.", user=Visitor)
    exit = event("A wand has left.", user=Visitor)

    @watch("enabled", "sphere", "box")
    def _arm(self) -> None:
        self.sense("wand" if self.enabled else None, self.sphere or self.box)

    def on_enter(self, visitor: Visitor) -> None:
        self.trip(self.enter, visitor)

    def on_exit(self, visitor: Visitor) -> None:
        self.trip(self.exit, visitor)


class PointAtTrigger(_Clickable):
    """Fires when a wand points at its volume or, if it has none, at the objects inside it."""

    distance: float | None = attribute(None, "From how far away; with none, any.", minimum=0)
    through_walls: bool = attribute(False, "Whether it fires with a visible wall in the way.")

    start = event("A wand has begun to point at it.", user=Visitor)
    stop = event("A wand has turned away.", user=Visitor)

    @watch("enabled", "sphere", "box", "distance", "through_walls")
    def _arm(self) -> None:
        volume, shaped = self.sphere or self.box, bool(self.children)
        self.sense(
            "aim" if self.enabled else None,
            volume,
            geometry=shaped,
            reach=self.distance,
            through_walls=self.through_walls,
        )

    def on_enter(self, visitor: Visitor) -> None:
        self.trip(self.start, visitor)

    def on_exit(self, visitor: Visitor) -> None:
        self.trip(self.stop, visitor)


class TimeTrigger(Trigger):
    """A timer. Unlike a delayed message, it can be called off, and it waits while it sleeps."""

    time: Seconds = attribute(1, "Seconds from `start` to `timesUp`.")
    repeat: bool = attribute(False, "Whether it starts again each time.")
    running: bool = state(False, "Whether it is counting.")

    times_up = event("The time has passed.", user=Visitor)

    def check(self, checker: Checker) -> None:
        if self.repeat and self.time == 0:
            checker.error("a timer that repeats needs a time of more than 0.", "time")

    @message
    def start(self) -> None:
        """Starts counting from nothing, even if it was counting already."""
        self.stop()
        if self.enabled:
            self.running = True
            self.after(self.time, self._ring)

    @message
    def stop(self) -> None:
        """Calls it off."""
        self.running = False
        self.cancel(self._ring)

    @watch("enabled")
    def _halt(self) -> None:
        if not self.enabled:
            self.stop()

    def _ring(self) -> None:
        self.running = False
        self.trip(self.times_up)
        if self.repeat and not self.once:
            self.start()
