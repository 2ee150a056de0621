"""What happened in a window."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WindowEvents:
    presses: tuple[tuple[str, bool], ...] = ()
    """Each key or mouse button that went down (True) or up since the last poll, in order.

    Names are like "w", "1", "arrow_up", "shift", "f1", "space", "mouse1" and "wheel_up", whether
    or not shift is held. A held key does not repeat, and goes up when the window loses focus.
    """
    pointer: tuple[float, float] | None = None
    """Pixels from the top left. None outside the window, unless a drag began inside."""
    size: tuple[int, int] = (0, 0)
    closed: bool = False
    """Whether someone has asked to close the window. It stays open until the display closes."""
