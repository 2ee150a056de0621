"""Words in the world."""

from typing import Literal

import numpy as np

from xpy import Checker, Color, Font, Transform, attribute, text_model, watch


class Text(Transform):
    """Words in any script. They stand upright and are read from -Y, where the visitor starts."""

    string: str = attribute("", "What it says.")
    size: float = attribute(0.3, "The height of a line.", minimum=0)
    color: Color = attribute((1, 1, 1), "The colour of the letters.")
    opacity: float = attribute(1, "From 0, unseen, to 1.", minimum=0, maximum=1)
    font: Font | None = attribute(None, "A .ttf or .otf file.")
    align: Literal["left", "center", "right"] = attribute("center", "Which edge is at its origin.")
    width: float = attribute(0, "Longer lines are broken; 0 for never.", minimum=0)

    def check(self, checker: Checker) -> None:
        if self.font or not self.string.isascii():
            for warning in text_model(self.string, self.font).warnings:
                checker.warning(f"{warning}.", "string")

    @watch("string", "size", "color", "opacity", "font", "align", "width")
    def _write(self) -> None:
        wrap = self.width / self.size if self.size > 1e-9 else 0
        model = text_model(self.string, self.font, self.align, wrap)
        self.draw(model, self.color, self.opacity, matrix=np.diag([*[self.size] * 3, 1]))
