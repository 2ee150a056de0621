"""Shows a window. For each line of input it draws once, and prints what happened as JSON."""

import json
import sys
from dataclasses import asdict

import numpy as np

from display.stage import AHEAD, Stage, image, model
from xpy.display.display import Display
from xpy.world.frame import Lamp, Overlay

stage = Stage()
stage.add(model("box"), (1, 2, 1))
frame = stage.frame(Lamp(), Overlay(image([[(9, 99, 199)]]), (1, 1), (1, 1)), sky_color=(1, 0.4, 0))
window = Display((320, 200), windowed=True, title="under test")
others = []
for line in sys.stdin:
    events = window.poll()
    window.draw(frame, AHEAD)
    picture = window.picture()
    answer = asdict(events) | {"shape": picture.shape, "corner": picture[-1, -2:].tolist()}
    if line.startswith("compare"):
        others += [Display(events.size, windowed) for windowed in (False, True)]
        for display in (*others, window):
            display.draw(frame, AHEAD)
        answer["same"] = [np.array_equal(each.picture(), picture) for each in (*others, window)]
        others.pop().close()
    print(json.dumps(answer), flush=True)
