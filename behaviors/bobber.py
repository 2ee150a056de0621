"""An example of a behaviour. With this file, `bobber(height = 0.5)` is legal in the scenes."""

import math

from xpy import Transform, attribute, event, message, state


class Bobber(Transform):
    """Floats up and down."""

    height: float = attribute(0.2, "How far it rises, in metres.", minimum=0)
    period: float = attribute(2, "Seconds to rise and fall.", minimum=0.1)
    _phase: float = state(0.0)
    _boost: float = state(0.0)

    peaked = event("It reached the top.", height=float)

    @message
    def kick(self, strength: float = 1.0) -> None:
        """Makes it go that much higher for a while."""
        self._boost += strength

    def update(self, dt: float) -> None:
        before, self._phase = self._phase, self._phase + dt / self.period
        self._boost *= math.exp(-dt / self.period)
        top = self.height + self._boost
        self.set_offset((0, 0, top * math.sin(math.pi * self._phase) ** 2))
        if math.floor(before + 0.5) < math.floor(self._phase + 0.5):
            self.peaked.fire(top)
