"""The last pass: an eye's picture, faded, with the overlays on top."""

from collections.abc import Sequence
from math import floor
from typing import Any

from panda3d import core

from xpy.display.context import Size
from xpy.display.geoms import square
from xpy.display.shaders import program
from xpy.display.tables import Uniforms
from xpy.display.textures import Textures, Upload
from xpy.world.frame import Overlay, Surroundings


class Finish:
    def __init__(self, seen: Any, textures: Textures) -> None:
        self.root = core.NodePath("finish")
        self._textures = textures
        picture = square(self.root, program("screen", "fade"), sort=-1)
        picture.set_shader_inputs(seen=seen, box=(0.0, 0.0, 1.0, 1.0))
        self._uniforms = Uniforms(picture, fade=4)
        self._nodes: list[Any] = []
        self._uploads: list[Upload] = []

    def update(self, surroundings: Surroundings, overlays: Sequence[Overlay], size: Size) -> None:
        self._uniforms.write(fade=(*surroundings.fade_color, min(max(surroundings.fade, 0), 1)))
        self._uploads = [self._textures.get(overlay.image, "plain") for overlay in overlays]
        while len(self._nodes) > len(overlays):
            self._nodes.pop().remove_node()
        while len(self._nodes) < len(overlays):
            self._nodes.append(square(self.root, program("screen", "overlay"), len(self._nodes)))
            self._nodes[-1].set_transparency(core.TransparencyAttrib.M_alpha)
        for node, overlay, upload in zip(self._nodes, overlays, self._uploads, strict=True):
            node.set_shader_inputs(image=upload.texture, box=_box(overlay, size))


def _box(overlay: Overlay, size: Size) -> tuple[float, float, float, float]:
    """Left, top, width and height as shares of the picture, on whole pixels."""
    height, width = overlay.image.pixels.shape[:2]
    left = floor(overlay.position[0] * size[0] - overlay.anchor[0] * width + 0.5)
    top = floor(overlay.position[1] * size[1] - overlay.anchor[1] * height + 0.5)
    return left / size[0], top / size[1], width / size[0], height / size[1]
