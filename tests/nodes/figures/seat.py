"""A mouse and keyboard at a world, with no window."""

import numpy as np

from xpy import Overlay
from xpy.display.events import WindowEvents
from xpy.show.desktop import Desktop
from xpy.world.inputs import STEP


class Seat:
    size = (1000, 700)

    def __init__(self, play, tool=None):
        self.play, self.desktop, self.pointer = play, Desktop(play.world, tool), (1, 350)
        self.do()

    def do(self, *presses, at=None):
        """One step. A press is "+name" or "-name"."""
        play, self.pointer = self.play, at or self.pointer
        events = WindowEvents(tuple((p[1:], p[0] == "+") for p in presses), self.pointer, self.size)
        overlays = [placed.item for placed in play.frame.all(Overlay)]
        play.frame = play.world.step(self.desktop.inputs(events, None, STEP, overlays))
        play.records += play.frame.records
        return play

    def tap(self, *keys, at=None):
        for key in keys:
            self.do(f"+{key}", f"-{key}", at=at)
            self.do()
        return self.play

    def drag(self, start, end, button="mouse1"):
        self.do(at=start)
        self.do(f"+{button}")
        self.do(at=end)
        self.do(f"-{button}")
        return self.do()

    def pixel(self, position):
        x, y, z, _ = np.linalg.inv(self.play.frame.visitors[0].head) @ (*position, 1)
        scale = self.size[1] / 2 / np.tan(np.radians(30)) / y
        return self.size[0] / 2 + x * scale, self.size[1] / 2 - z * scale
