"""Models and plain shapes."""

from typing import Annotated, Literal, Self

from xpy import (
    Batch,
    Checker,
    Color,
    Image,
    Model,
    Numbers,
    Seconds,
    attribute,
    event,
    fold,
    message,
    state,
    watch,
)
from xpy.nodes.dressing import dressed, extent, fitting, plain_shape
from xpy.nodes.grabber import Grabber


def _size(sides: tuple[float, ...]) -> tuple[float, ...]:
    if min(sides) < 0:
        raise ValueError("A size cannot be negative.")
    return sides


Size = Annotated[tuple[float, ...], Numbers("one, two or three lengths", [1, 2, 3], _size)]
Tiles = Annotated[tuple[float, float], Numbers("one number or two", [1, 2], lambda n: (n * 2)[:2])]


class Object(Grabber):
    """A model from a file, or a plain shape."""

    file: Model | None = attribute(None, "The model.")
    shape: Literal["box", "sphere", "cylinder", "cone", "pyramid", "plane"] | None = attribute(
        None, "A shape about its origin. With no file, shape or children, it is a box."
    )
    size: Size | None = attribute(
        None,
        "Its full extent along X, Y and Z, which its children do not share. With one number, a"
        " model keeps its proportions and that is its longest side. A shape's is 1.",
    )
    color: Color = attribute((1, 1, 1), "A shape's colour, or a tint over a model's own.")
    opacity: float = attribute(1, "From 0, unseen, to 1.", minimum=0, maximum=1)
    texture: Image | None = attribute(None, "A picture to cover it with.")
    tiles: Tiles = attribute(1, "How many times the texture repeats, across and up.")
    unlit: bool = attribute(False, "Whether it shows its colours whatever the light.")
    up: Literal["y", "z"] | None = attribute(None, "The file's up axis, if not its format's.")
    drawn: bool = attribute(True, "Whether it can be seen.", name="draw")
    wall: bool = attribute(False, "Whether it stops visitors, who slide along it.")
    floor: bool = attribute(False, "Whether it carries visitors, up ramps and steps too.")
    grabbable = False
    animation: str | None = attribute(None, "The model's own animation that is playing.")
    loop: bool = attribute(True, "Whether that repeats.")
    cache: bool = attribute(False, "XP's; it has no effect.")
    display_list: bool = attribute(False, "XP's; it has no effect.")
    _clip: str | None = state(None)
    """The animation that poses it, which it keeps to when that has stopped."""
    _began: float = state(0.0)
    _at: float = state(0.0)

    finished = event("An animation that does not loop has come to its end.")

    def check(self, checker: Checker) -> None:
        if self.file and self.shape:
            checker.error("an object has a file or a shape, not both.", "shape")
        if self.animation is not None and self._find(self.animation) is None:
            checker.error(self._lacks(self.animation), "animation")
        if self.file and self.texture and all(p.mesh.uvs is None for p in self.file.parts):
            checker.warning("this model has no texture coordinates to place a picture.", "texture")

    def choices(self, message: str) -> list[str] | None:
        return self._animations() if message in ("play", "animation") else None

    @message
    def play(self, animation: str | None = None) -> None:
        """Plays that animation of the model from its start; with none, the last or its first."""
        chosen = animation or self._clip or next(iter(self._animations()), "")
        self.animation = None
        self.animation = chosen

    @message
    def stop(self) -> None:
        """Stops the animation where it is."""
        self.animation = None

    @message(name="size")
    def resize(self, size: Size | None, *, over: Seconds = 0) -> None:
        """Changes `size`."""
        if over and size and (model := self._model()) and len(size) != len(self.size or ()):
            self.size, size = extent(model, self.up, self.size), extent(model, self.up, size)
        self.glide("size", size, over)

    @classmethod
    def update_all(cls, batch: Batch[Self], dt: float) -> None:
        for node in batch.nodes:
            if node.animation is not None:
                node._advance()

    def _is_busy(self) -> bool:
        return self.held or self.animation is not None

    def _model(self) -> Model | None:
        if self.file or not (self.shape or not self.children):
            return self.file
        return plain_shape(self.shape or "box")

    @watch("file", "shape", "size", "color", "opacity", "texture", "tiles", "unlit", "up", "drawn")
    def _show(self) -> None:
        model = self._model()
        if model is None:
            self.draw(None)
            return
        pose = (
            model.pose(self._clip, self._at) if self._clip and self._clip in model.clips else None
        )
        matrix = fitting(model, self.up, self.size)
        if self.texture or self.unlit:
            model = dressed(model, self.texture, self.tiles, self.unlit)
        self.draw(model, self.color, self.opacity, matrix=matrix, pose=pose, visible=self.drawn)

    @watch("wall", "floor")
    def _obstruct(self) -> None:
        self.block(wall=self.wall, floor=self.floor)

    @watch("animation")
    def _animate(self) -> None:
        if self.animation is not None:
            if (clip := self._find(self.animation)) is None:
                self.complain(self._lacks(self.animation))
                self.animation = None
                return
            self._clip, self._began = clip, self.clock
            self._advance()
        self._time_end()
        self._keep_busy()

    @watch("loop")
    def _time_end(self) -> None:
        self.cancel(self._finish)
        if self.animation is not None and not self.loop:
            self._began = self.clock - self._at
            self.after(max(self._length() - self._at, 0), self._finish)

    def _advance(self) -> None:
        gone, length = self.clock - self._began, self._length()
        self._at = gone % length if self.loop and length else min(gone, length)
        self._show()

    def _finish(self) -> None:
        self._advance()
        self.animation = None
        self.finished.fire()

    def _length(self) -> float:
        return self.file.animations.get(self._clip or "", 0) if self.file else 0

    def _animations(self) -> list[str]:
        return list(self.file.clips) if self.file else []

    def _find(self, name: str) -> str | None:
        return next((each for each in self._animations() if fold(each) == fold(name)), None)

    def _lacks(self, name: str) -> str:
        if known := ", ".join(self._animations()[:20]):
            return f'this model has no animation called "{name}". It has {known}.'
        return "this object has no animations."
