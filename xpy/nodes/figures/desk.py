"""The keyboard and pointer of a desktop, as they arrive among a world's channels."""

from xpy import World

_USUAL_WINDOW = (1280, 720, 60)


def window(world: World) -> tuple[float, ...]:
    """Its width and height in pixels, and the degrees from its bottom to its top."""
    return world.channels.get("window", _USUAL_WINDOW)


def pointer(world: World) -> tuple[float, ...] | None:
    """Pixels from the top left."""
    return world.channels.get("pointer")


def is_down(world: World, key: str) -> bool:
    return bool(world.channels.get(f"key {key}", (0, 0))[0])


class Presses:
    """Counts each press once, however many come within a step."""

    def __init__(self, world: World) -> None:
        self._world, self._seen = world, dict(world.channels)

    def take(self, key: str) -> int:
        name = f"key {key}"
        before, now = self._seen.get(name, (0, 0)), self._world.channels.get(name, (0, 0))
        self._seen[name] = now
        return max(int(now[1] - before[1]), 0)
