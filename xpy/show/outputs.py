"""Everything that a run's Frames go to. Heavy packages are imported only if they are wanted."""

from collections.abc import Sequence
from contextlib import ExitStack
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import TYPE_CHECKING

from xpy.assets.image import save_png
from xpy.display.horizon import Horizon, limits_of
from xpy.display.view import View
from xpy.geometry.arrays import Array
from xpy.geometry.matrices import compose
from xpy.geometry.rotations import from_quaternion
from xpy.language.diagnostics import Diagnostic
from xpy.nodes.light import Light
from xpy.show import saving, terminal
from xpy.show.options import Options
from xpy.show.writers import Trace, write_dump, writing
from xpy.world.frame import Frame, Happening, Overlay, Printed, Quit
from xpy.world.inputs import STEP, TICKS_PER_SECOND
from xpy.world.inspection import may_send, sounds
from xpy.world.kinds import spell
from xpy.world.world import World

if TYPE_CHECKING:
    from xpy.audio.live import Speakers
    from xpy.audio.mixdown import Mixdown
    from xpy.devices.station import Station
    from xpy.display.display import Display
    from xpy.show.video import VideoWriter


class Outputs:
    """All are opened before the first step, so that none fails at the end of a long run."""

    def __init__(self, world: World, options: Options, stack: ExitStack) -> None:
        self.errors = 0
        self.quit = False
        self.display: Display | None = None
        self.station: Station | None = None
        self._world, self._options, self._stack = world, options, stack
        self._trace: Trace | None = None
        self._speakers: Speakers | None = None
        self._mixdown: Mixdown | None = None
        self._video: VideoWriter | None = None
        self._mixed: Path | None = options.audio_out
        # Pictures that are not held to the wall clock must not depend on it.
        self._is_live = not options.headless or (
            options.realtime and bool(options.draw or options.video)
        )
        self._horizon: Horizon | None = None
        self._began: float | None = None
        self._stepped = 0.0
        if options.trace:
            self._trace = Trace(options.trace, stack.enter_context(writing(options.trace)))
        world.tracing |= bool(options.trace or options.narrate)
        self._open_recordings()
        if not options.headless or options.draw or options.screenshot or options.video:
            self._open_display()
        if not options.headless and options.audio != "none":
            from xpy.audio.live import open_speakers

            self._speakers = open_speakers(options.audio, terminal.warn)
            stack.callback(self._speakers.close)
            self._speakers.prepare(sounds(world))

    def _open_recordings(self) -> None:
        options = self._options
        if options.video:
            from xpy.show.video import VideoWriter

            self._video = VideoWriter(options.video, options.size)
            self._stack.callback(self._video.abandon)
            if self._mixed is None and sounds(self._world):
                self._mixed = Path(self._stack.enter_context(TemporaryDirectory())) / "sound.wav"
        if self._mixed:
            from xpy.audio.mixdown import Mixdown

            self._mixdown = Mixdown(self._mixed)
            self._stack.callback(self._mixdown.abandon)

    def _open_display(self) -> None:
        from xpy.display.display import Display

        options = self._options
        title = f"{options.scene.name} - xpy"
        self.display = Display(options.size, not options.headless, title, terminal.warn)
        self._stack.callback(self.display.close)

    def take(self, frame: Frame) -> None:
        """Every Frame comes here, drawn or not."""
        for record in frame.records:
            if isinstance(record, Happening):
                if self._options.narrate:
                    _narrate(record)
            elif isinstance(record, Printed):
                terminal.say(record.text)
            elif isinstance(record, Diagnostic):
                terminal.show([record])
                self.errors += record.severity == "error"
            self.quit |= isinstance(record, Quit)
        for output in (self._trace, self._mixdown, self._speakers):
            if output:
                output.update(frame)
        if self.display and frame.number == 0 and self._is_live:
            self.display.prepare(frame, shadows=_may_cast(self._world))
        self._stepped = perf_counter()

    def draw(self, frame: Frame, overlays: Sequence[Overlay] = ()) -> None:
        if self.display:
            distance = self._distance(frame, self.display.waited) if self._is_live else inf
            self.display.draw(frame, View(self._head(frame), distance=distance), overlays)
            if self._video:
                self._video.add(self.display.picture(), frame.time)

    def _head(self, frame: Frame) -> Array:
        """A tracked head has moved on since the step."""
        sample = self.station.head() if self.station else None
        if sample is None:
            return frame.visitors[0].head
        position = [each / frame.metres_per_unit for each in sample.position]
        return frame.visitors[0].room @ compose(position, from_quaternion(sample.orientation))

    def _distance(self, frame: Frame, waited: float) -> float:
        """How far to draw, for `targetFrameRate`."""
        now, before = perf_counter(), self._began
        around, self._began = frame.surroundings, now
        if not around.target_frame_rate > 0:
            self._horizon = None
            return inf
        self._horizon = self._horizon or Horizon()
        target = around.target_frame_rate
        if self._options.headless or self._options.visit:
            target = min(target, TICKS_PER_SECOND / STEP)
        seconds = 0 if before is None else now - before
        # Between a step and its drawing, the loop only waits for the wall clock.
        work = seconds - waited - (now - self._stepped)
        return self._horizon.update(seconds, work, target, limits_of(around))

    def finish(self, frame: Frame) -> None:
        # What a node keeps published is work that it has not yet saved.
        saving.serve(each.item for each in frame.published)
        options = self._options
        if options.dump:
            write_dump(self._world, options.dump)
        if self._mixdown:
            self._mixdown.close()
        if self.display and (options.screenshot or self._video):
            self.draw(frame)
            if options.screenshot:
                save_png(self.display.picture(), options.screenshot)
        if self._video:
            self._video.close(self._mixed)


def _may_cast(world: World) -> bool:
    """Whether a light has shadows though it may be off, or a link could give it some."""
    lights = [node for node in world.nodes if isinstance(node, Light)]
    return any(light.shadows for light in lights) or may_send(world, "shadows")


def _narrate(happening: Happening) -> None:
    if "#" not in happening.node and happening.name not in ("activated", "deactivated", "print"):
        verb = "fires" if happening.kind == "event" else "is told"
        words = f"{happening.node} {verb} {happening.name} {spell(happening.args)}"
        terminal.say(f"{happening.time:7.2f} s  {words.strip()}")
