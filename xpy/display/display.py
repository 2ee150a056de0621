"""A window, or a hidden picture, that shows Frames."""

import warnings
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

from xpy.display.context import Context, film
from xpy.display.errors import DisplayError
from xpy.display.events import WindowEvents
from xpy.display.eye import Eye, Frustum
from xpy.display.finish import Finish
from xpy.display.horizon import rolled_in
from xpy.display.scene import Scene
from xpy.display.shaders import any_refused
from xpy.display.textures import Textures
from xpy.display.view import View
from xpy.display.window import Window
from xpy.geometry.arrays import Array
from xpy.geometry.matrices import IDENTITY
from xpy.world.frame import Frame, Overlay


class Display:
    """What it draws depends on the Frame and the View alone. Failures are DisplayErrors."""

    def __init__(
        self,
        size: tuple[int, int],
        windowed: bool,
        title: str = "xpy",
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        if min(size) < 1:
            raise DisplayError(f"Cannot draw {size[0]}x{size[1]} pixels: each side needs some.")
        self._size = size
        self._context = Context(size, windowed, title)
        # At exit this runs while the driver is still there to answer.
        self._close = weakref.finalize(self, self._context.close)
        textures = Textures()
        self._scene = Scene(textures, warn)
        self._eye = Eye(self._context, self._scene.root, size)
        self._finish = Finish(self._eye.buffer.get_texture(), textures)
        self._picture = self._context.picture_buffer(size)
        film(self._picture, self._finish.root)
        self._window = Window(self._context.host) if windowed else None
        if windowed:
            film(self._context.host, self._finish.root)
        self._drawn = False
        self.waited = 0.0
        """The seconds that the last draw was seen to spend waiting for the screen."""
        self._warn: Callable[[str], None] | None = warn

    def draw(self, frame: Frame, view: View, overlays: Sequence[Overlay] = ()) -> None:
        """`overlays` go on top of those that the frame publishes."""
        self._require_open()
        if self._window and self._window.size != self._size:
            self._size = self._window.size
            self._eye.buffer.set_size(*self._size)
            self._picture.set_size(*self._size)
        distance = view.distance if 0 < view.distance < frame.surroundings.clip[1] else inf
        if distance < inf:
            frame = replace(frame, surroundings=rolled_in(frame.surroundings, distance))
        frustum = Frustum.ahead(view, self._size)
        reach = min(frustum.reach(frame.surroundings), distance)
        self._scene.update(frame, view.head[:3, 3], distance, reach)
        self._eye.look(frustum, frame.surroundings)
        published = [placed.item for placed in frame.all(Overlay)]
        self._finish.update(frame.surroundings, [*published, *overlays], self._size)
        output = self._context.host if self._window else self._picture
        self.waited = self._context.render(self._eye.buffer, output)
        self._drawn = True
        if self._warn and any_refused():
            self._warn("Some things cannot be drawn: the graphics driver refused their shaders.")
            self._warn = None

    def picture(self) -> Array:
        """The last draw as (height, width, 3) sRGB bytes, with the top row first."""
        self._require_open()
        if not self._drawn:
            raise DisplayError("There is no picture: nothing has been drawn yet.")
        if self._window:
            # A window's own pixels are undefined where it is covered, and once they are shown.
            self._context.render(self._picture)
        return self._context.read(self._picture)

    def poll(self) -> WindowEvents:
        if not self._close.alive:
            return WindowEvents(size=self._size, closed=True)
        if self._window is None:
            return WindowEvents(size=self._size)
        self._context.take_events()
        return self._window.poll()

    def prepare(self, frame: Frame, shadows: bool = False) -> None:
        """Uploads and compiles for hidden rows too, so that showing them does not stall.

        With `shadows`, it also gets ready for a lamp that casts none yet.
        """
        self._require_open()
        if shadows:
            self._scene.allow_shadows()
        self._scene.update(frame, IDENTITY[:3, 3])
        # Drivers put off their work until a thing is first drawn, so draw it where nobody sees.
        eye = Eye(self._context, self._scene.rehearsal(), (1, 1))
        eye.look(Frustum.ahead(View(IDENTITY), (1, 1)), frame.surroundings)
        self._context.render(eye.buffer)
        self._context.discard(eye.buffer)

    def close(self) -> None:
        self._close()

    def _require_open(self) -> None:
        if not self._close.alive:
            raise DisplayError("This display has been closed.")
