"""What a crowd of actors costs a step, and to draw.

The clips are made here, on a skeleton with the 31 joints of CMU's. Every actor is at its own
time and speed in one of four, and travels. A step is the whole of World.step, with its Frame.
"""

import shutil
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import Result, race

import xpy
from xpy.display.display import Display
from xpy.display.view import View
from xpy.motion import Motion, Skeleton, exp, save

ACTORS = 200
CLIPS = 4
STEPS = 10
BUDGET = 0.003
SIZE = (128, 128)
PERSON = Path(__file__).resolve().parents[2] / "scenes/models/person.glb"

_TRUNK = "LowerBack Spine Spine1 Neck Neck1 Head"
_LEG = "HipJoint UpLeg Leg Foot ToeBase"
_ARM = "Shoulder Arm ForeArm Hand FingerBase HandIndex1 Thumb"
_CASES = {
    "": ("skeleton = 0.bvh", ""),
    ", on four different skeletons": ("", ""),
    ", each mixing two clips": ("skeleton = 0.bvh, mix = 3.bvh", ""),
    ", each with a thing in its hand": ("skeleton = 0.bvh", "joint(bone = rightHand) { object() }"),
    ", one changing clip in every step": ("skeleton = 0.bvh", ""),
    ", retargeted to a skinned glTF of 21": ("model = person.glb", ""),
}


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(PERSON, folder)
        for number in range(CLIPS):
            save(_clip(number), folder / f"{number}.bvh")
        worlds = {case: _crowd(folder, *given) for case, given in _CASES.items()}
        steppers = [_stepper(world, "changing" in case) for case, world in worlds.items()]
        for case, seconds in zip(worlds, race(*steppers, rounds=30), strict=True):
            what = f"a step: {ACTORS} playing actors of 31 joints{case}"
            yield Result(what, seconds / STEPS, BUDGET, "the budget", None if case else 1)
    first, *_, last = worlds.values()
    for what, world in (("stick figures", first), ("skinned figures", last)):
        moving, still = _drawing(world)
        yield Result(f"draw {ACTORS} playing {what}", moving, still, "standing still", None)


def _clip(number: int) -> Motion:
    names, parents, offsets = ["Hips"], [-1], [(0.0, 17.0, 0.0)]

    def chain(words: str, side: str, parent: int, steps: list[tuple[float, float, float]]) -> None:
        for word, step in zip(words.split(), steps, strict=True):
            names.append(side + word)
            parents.append(parent)
            offsets.append(step)
            parent = len(names) - 1

    chain(_TRUNK, "", 0, [(0, 0, 0), *[(0, 2, 0)] * 5])
    for side, out in (("Left", 1), ("Right", -1)):
        chain(_LEG, side, 0, [(0, 0, 0), (1.6 * out, -2, 0), (0, -7, 0), (0, -7, 0), (0, -1, 2)])
        chain(_ARM, side, 3, [(x * out, 0, 0) for x in (0, 3.5, 5, 3.4, 0.5, 0.6, 0.4)])
    random, times = np.random.default_rng(number), np.arange(300 + 40 * number) / 120
    phases = random.uniform(0, 2 * np.pi, (len(names), 3))
    turns = exp(0.2 * np.sin(6 * times[:, None, None] + phases))
    places = np.outer(times, (0, 0, 20)) + offsets[0]
    return Motion.from_quaternions(Skeleton(names, parents, offsets), 120, turns, places)


def _crowd(folder: Path, attributes: str, inside: str) -> xpy.World:
    lines = (
        f"actor(name = a{n}, clip = {n % CLIPS}.bvh, skip = {n / 97}, speed = {0.8 + n / 500},"
        f' translate = "{n % 20 * 2 - 19} {n // 20 * 2 + 60} 0", {attributes}) {{ {inside} }}'
        for n in range(ACTORS)
    )
    (folder / "crowd.xp").write_text("\n".join(lines))
    world = xpy.load(folder / "crowd.xp")
    if world.step().records:
        raise RuntimeError("the crowd did not start cleanly")
    return world


def _stepper(world: xpy.World, changes: bool) -> Callable[[], None]:
    actors = [world.find(f"a{n}") for n in range(ACTORS)]
    clips = [actor.clip for actor in actors[:CLIPS]]

    turns = cycle(actors)

    def steps() -> None:
        for actor in islice(turns, STEPS):
            if changes:
                actor.play(clips[(clips.index(actor.clip) + 1) % CLIPS])
            world.step()

    return steps


def _drawing(world: xpy.World) -> tuple[float, float]:
    """Into a small picture, so that the figures' cost shows rather than the pixels'."""
    frames, display = [world.step() for _ in range(4)], Display(SIZE, windowed=False)

    def draw(shown: list[xpy.Frame]) -> None:
        for frame in shown:
            display.draw(frame, View(frame.visitors[0].head))
            display.picture()

    moving, still = race(lambda: draw(frames), lambda: draw(frames[-1:] * len(frames)), rounds=3)
    display.close()
    return moving / len(frames), still / len(frames)
