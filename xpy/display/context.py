"""An OpenGL context, and the buffers that are drawn in it."""

import os
from functools import cache
from typing import Any

from panda3d import core

from xpy.display.errors import NATIVE_WINDOWS, DisplayError, cannot_open, has_screen

Size = tuple[int, int]

_SETTINGS = """
gl-version 3 2
sync-video true
textures-power-2 none
print-pipe-types false
notify-level-display fatal
notify-level-device fatal
notify-level-gobj error
"""


class Context:
    """Owns a window or a hidden stand-in for one, and draws its buffers in order of `sort`."""

    def __init__(self, size: Size, windowed: bool, title: str) -> None:
        if windowed and not has_screen():
            raise DisplayError("Cannot open a window: there is no screen (DISPLAY is not set).")
        self._windowed = windowed
        self._pipe = _pipe(windowed)
        self._engine = core.GraphicsEngine()
        window = core.WindowProperties(size=size if windowed else (1, 1), title=title)
        kind = (
            core.GraphicsPipe.BF_require_window if windowed else core.GraphicsPipe.BF_refuse_window
        )
        wanted = _color()
        wanted.back_buffers = int(windowed)
        self.host = self._engine.make_output(self._pipe, title, 100, wanted, window, kind)
        self._engine.open_windows()
        if self.host is None or not self.host.is_valid() or not self._is_modern():
            self.close()
            raise cannot_open(windowed, "the graphics driver does not offer OpenGL 3.2")
        self.host.disable_clears()
        self.host.active = windowed

    def _is_modern(self) -> bool:
        gsg = self.host.get_gsg()
        return (gsg.driver_shader_version_major, gsg.driver_shader_version_minor) >= (1, 50)

    def scene_buffer(self, size: Size) -> Any:
        """It takes linear colours, and has depth and, if the driver can, antialiasing."""
        wanted = _color()
        wanted.srgb_color = True
        wanted.alpha_bits = 8
        wanted.depth_bits = 24
        wanted.multisamples = 4
        try:
            return self._buffer(size, wanted, 0)
        except DisplayError:
            wanted.multisamples = 0
            return self._buffer(size, wanted, 0)

    def picture_buffer(self, size: Size) -> Any:
        """It keeps colours as they are given, as a window does."""
        return self._buffer(size, _color(), 50)

    def _buffer(self, size: Size, wanted: Any, sort: int) -> Any:
        gsg = self.host.get_gsg()
        if max(size) > gsg.max_texture_dimension:
            raise DisplayError(
                f"Cannot draw {size[0]}x{size[1]} pixels: "
                f"the graphics driver allows {gsg.max_texture_dimension} a side."
            )
        flags = core.GraphicsPipe.BF_refuse_window | core.GraphicsPipe.BF_resizeable
        shape = core.WindowProperties(size=size)
        buffer = self._engine.make_output(
            self._pipe, "", sort, wanted, shape, flags, gsg, self.host
        )
        if buffer is None:
            raise cannot_open(self._windowed, "the graphics driver gave no buffer to draw in")
        buffer.disable_clears()
        texture = core.Texture()
        texture.minfilter = texture.magfilter = core.SamplerState.FT_nearest
        buffer.add_render_texture(texture, core.GraphicsOutput.RTM_bind_or_copy)
        return buffer

    def render(self, *outputs: Any) -> None:
        """Draws these buffers or windows, and no others."""
        for output in self._engine.windows:
            output.active = output in outputs
        self._engine.render_frame()
        # Panda would otherwise show this frame only when the next one begins.
        self._engine.flip_frame()
        # Cached states keep textures alive, and nothing else sweeps them.
        core.RenderState.garbage_collect()
        core.TransformState.garbage_collect()

    def fetch(self, texture: Any) -> None:
        """Copies a texture from the graphics card."""
        self._engine.extract_texture_data(texture, self.host.get_gsg())

    def take_events(self) -> None:
        """Lets the window hear from the window system, without drawing."""
        self._engine.open_windows()

    def discard(self, buffer: Any) -> None:
        self._engine.remove_window(buffer)

    def close(self) -> None:
        self._engine.remove_all_windows()


def film(output: Any, root: Any) -> Any:
    """Makes `output` show what is under `root`, in order and unculled. Returns the camera."""
    root.set_bin("unsorted", 0)
    root.node().set_bounds(core.OmniBoundingVolume())
    root.node().set_final(True)
    camera = core.NodePath(core.Camera("camera"))
    camera.node().scene = root
    region = output.make_mono_display_region()
    region.camera = camera
    return camera


def _color() -> Any:
    wanted = core.FrameBufferProperties()
    wanted.rgb_color = True
    wanted.set_rgba_bits(8, 8, 8, 0)
    return wanted


@cache
def _configure() -> None:
    core.load_prc_file_data("xpy display", _SETTINGS)
    if not NATIVE_WINDOWS:
        os.environ.setdefault("EGL_PLATFORM", "surfaceless")
        os.environ.setdefault("EGL_LOG_LEVEL", "fatal")


def _pipe(windowed: bool) -> Any:
    _configure()
    if NATIVE_WINDOWS:
        return _load_pipe("pandagl", windowed=True)
    if windowed:
        return _load_pipe("pandagl", windowed, os.environ["DISPLAY"])
    return _load_pipe("p3headlessgl", windowed)


@cache
def _load_pipe(module: str, windowed: bool, screen: str = "") -> Any:
    """Pipes are kept for good, because closing one closes EGL for the whole process."""
    pipe = core.GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
    if pipe is None:
        raise cannot_open(windowed, "the OpenGL libraries are missing")
    if not pipe.is_valid():
        reason = f"the screen {screen} does not answer" if screen else "no graphics driver answers"
        raise cannot_open(windowed, reason)
    return pipe
