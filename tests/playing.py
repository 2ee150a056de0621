"""Writes scenes to a folder and plays them, on a clock that the test owns."""

import io
import math
import struct
import wave
from pathlib import Path
from textwrap import dedent

import xpy
from xpy.language.diagnostics import Diagnostic
from xpy.show import loading, loop
from xpy.show.options import Options
from xpy.world.frame import Happening, Printed
from xpy.world.inputs import STEP


def tone(seconds=1.0, rate=8000):
    """A WAV file's bytes."""
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        samples = (int(12000 * math.sin(n * 0.35)) for n in range(int(seconds * rate)))
        file.writeframes(b"".join(struct.pack("<h", sample) for sample in samples))
    return data.getvalue()


def someone(name="visitor", *, head=None, wand=None, buttons=(), **more):
    """`head` and `wand` are places in the room."""
    parts = {"head": head, "wand": wand}
    samples = {part: xpy.Sample(at) for part, at in parts.items() if at}
    return xpy.VisitorInput(name, samples, frozenset(buttons), **more)


class Studio:
    def __init__(self, folder):
        self.folder = Path(folder)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return path

    def behavior(self, code, name="plugin"):
        self.write(f"behaviors/{name}.py", "from xpy import *\n" + dedent(code))

    def check(self, scene):
        return loading.check(self.write("scene.xp", scene)).diagnostics

    def mistake(self, scene):
        """The scene's one diagnostic."""
        (found,) = self.check(scene)
        return found

    def play(self, scene, **options):
        return Play(xpy.load(self.write("scene.xp", scene), **options))

    def visit(self, scene, visit, **options):
        """The exit status."""
        paths = {"scene": self.write("scene.xp", scene), "visit": self.write("v.visit", visit)}
        return loop.run(Options(**paths, headless=True, **options))


class Play:
    """A world that has taken its first step, with all that it has said."""

    def __init__(self, world):
        self.world, self.records = world, []
        self.visitors = (someone(),)
        world.tracing = True
        self.step(0)

    def __getitem__(self, name):
        return self.world.find(name)

    def step(self, ticks=STEP, requests=(), visitors=None):
        visitors = self.visitors if visitors is None else visitors
        self.frame = self.world.step(xpy.Inputs(ticks, visitors, requests=requests))
        self.records += self.frame.records
        return self

    def wait(self, seconds):
        for _ in range(round(seconds * 60)):
            self.step()
        return self

    def send(self, *texts, by=None):
        return self.step(0, tuple(xpy.Request(text, by) for text in texts))

    def enter(self, *visitors):
        """One step, in which these are the visitors; they stay so."""
        self.visitors = visitors
        return self.step()

    def happened(self, name, kind=None):
        return [
            each
            for each in self.records
            if isinstance(each, Happening)
            and f"{each.node}.{each.name}" == name
            and kind in (None, each.kind)
        ]

    def times(self, name, kind=None):
        return [round(each.time, 4) for each in self.happened(name, kind)]

    @property
    def printed(self):
        return [each.text for each in self.records if isinstance(each, Printed)]

    @property
    def faults(self):
        return [each for each in self.records if isinstance(each, Diagnostic)]

    @property
    def drawn(self):
        return int(self.frame.drawings.visible.sum())
