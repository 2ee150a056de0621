"""What shadows cost in the 100k building, and what the frame-rate fog saves.

A frame is timed until its pixels are read back. Where OpenGL runs in software that is mostly the
driver's time, so the part spent on the trees is also given, beside casting them afresh.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import median
from time import perf_counter

import building
import numpy as np
from measuring import Result, race
from panda3d import core

from xpy.assets.model import Model, Part
from xpy.bsp.shadows import Shadows
from xpy.display.display import Display
from xpy.display.horizon import Horizon
from xpy.display.lamps import Lamps
from xpy.display.shade import Shade
from xpy.display.view import View
from xpy.geometry.arrays import Array, new_key
from xpy.geometry.matrices import IDENTITY, compose
from xpy.geometry.mesh import Mesh
from xpy.geometry.rotations import about
from xpy.geometry.shapes import shape
from xpy.world.frame import Drawings, Frame, Lamp, Placed, Revisions, Surroundings

SIZE = (320, 180)
FRAMES = 7
SUN = Lamp((-1, -2, 3), shadows=True)
BULB = Lamp((37, 38.3, 11), directional=False, shadows=True)
OVER_THE_TOP = View(compose((30, 28, 17), about((0, 0, 1), -40) @ about((1, 0, 0), -30)))


def measure() -> Iterator[Result]:
    parts = building.parts("100k")
    start = perf_counter()
    vertices, faces = building.arrays(building.union(parts))
    yield from _library(vertices, faces, united=perf_counter() - start)
    meshes = [Mesh(vertices, faces), shape("sphere")]
    frame = _frame(meshes, compose([(0, 0, 0), (36, 36, 13)]))
    yield from _trees(frame)
    yield from _pictures(frame)
    yield _fog()


def _library(vertices: Array, faces: Array, united: float) -> Iterator[Result]:
    sun, ball = [SUN.position], shape("sphere")
    around = ball.vertices + np.array((36, 36, 13))
    whole = np.concatenate([vertices, around]), np.concatenate([faces, ball.faces + len(vertices)])
    tree, small = Shadows.cast(vertices, faces, sun), Shadows.cast(around, ball.faces, sun)
    by_sun, by_bulb, merged, afresh = race(
        lambda: Shadows.cast(vertices, faces, sun),
        lambda: Shadows.cast(vertices, faces, [(*BULB.position, 1)]),
        lambda: tree & small,
        lambda: Shadows.cast(*whole, sun),
        rounds=2,
    )
    what = f"shadow tree of the building, sun ({tree.nodes:,} nodes, depth {tree.depth})"
    yield Result(what, by_sun, united, "manifold3d's union of it", None)
    yield Result(
        "shadow tree of the building, bulb", by_bulb, united, "manifold3d's union of it", None
    )
    yield Result("merge a ball's shadows into it", merged, afresh, "casting both", None)


def _trees(frame: Frame) -> Iterator[Result]:
    root = core.NodePath("bench")
    lamps, shade, head = Lamps(root, print), Shade(root, lambda _: None), np.zeros(3)

    def update(frame: Frame) -> float:
        casting = lamps.update(frame, head)
        return _timed(partial(shade.update, frame.drawings, casting, head))

    suns = [_lit(frame, replace(SUN, position=(-1, -2, 3 + n / 99))) for n in range(4)]
    afresh = median(map(update, suns))
    starts: list[float] = []
    moves: list[float] = []
    rests = []
    for n in range(5):
        rests.append(max(update(_lit(frame, SUN)) for _ in range(20)))
        for step in range(4):
            frame = _moved(frame, (-1) ** n * 0.1)
            (moves if step else starts).append(update(_lit(frame, SUN)))
    bulbs = [replace(BULB, position=(37, 38.3 + n / 99, 11)) for n in range(FRAMES)]
    for what, seconds, goal in (
        ("a ball of 2,208 triangles moves", moves, 0.05),
        ("it starts to move", starts, 0.1),
        ("the worst frame after it stops", rests[1:], 0.1),
        ("a bulb moves", [update(_lit(frame, bulb)) for bulb in bulbs], None),
        ("one of range 8", [update(_lit(frame, replace(b, range=8))) for b in bulbs], None),
    ):
        yield Result(f"shadow trees: {what}", median(seconds), afresh, "the sun moves", goal)


def _pictures(frame: Frame) -> Iterator[Result]:
    steps = [_moved(frame, n / 20) for n in range(FRAMES)]
    bulbs = [replace(BULB, position=(37, 38.3 + n / 99, 11)) for n in range(FRAMES)]
    shows = {
        "sun": [(frame, SUN)] * FRAMES,
        "sun, a ball moving": [(step, SUN) for step in steps],
        "a bulb moving": [(frame, bulb) for bulb in bulbs],
    }
    shaded, plain = (Display(SIZE, windowed=False, warn=lambda _: None) for _ in range(2))
    for what, show in shows.items():
        seconds = [
            (
                _drawn(shaded, _lit(each, lamp), OVER_THE_TOP),
                _drawn(plain, _lit(each, replace(lamp, shadows=False)), OVER_THE_TOP),
            )
            for each, lamp in show
        ]
        ours, peer = np.median(seconds, axis=0).tolist()
        yield Result(f"whole frame with shadows: {what}", ours, peer, "with none", None)
    shaded.close()
    plain.close()


def _fog() -> Result:
    """The controller is asked for a quarter of the time that the whole wood takes."""
    places = [(5 * x - 72, 5 * y - 72, -2) for x, y in np.ndindex(30, 30)]
    frame = _lit(_frame([shape("cylinder")] * len(places), compose(places)), Lamp())
    display, horizon = Display(SIZE, windowed=False), Horizon()
    whole = median(_drawn(display, frame, View(IDENTITY)) for _ in range(5))
    distance = 110.0
    for _ in range(70):
        seconds = _drawn(display, frame, View(IDENTITY, distance=distance))
        distance = horizon.update(seconds, seconds, 4 / whole, (5, 110))
    views = View(IDENTITY, distance=distance), View(IDENTITY)
    times = [[_drawn(display, frame, view) for view in views] for _ in range(9)]
    display.close()
    rolled, whole = np.median(times, axis=0).tolist()
    what = f"frame among 900 pillars, fog rolled to {distance:.0f} m"
    return Result(what, rolled, whole, "with no fog", 0.35)


def _frame(meshes: list[Mesh], matrices: Array) -> Frame:
    models = {mesh: Model((Part(mesh),)) for mesh in meshes}
    drawings = Drawings(
        {model.key: model for model in models.values()},
        np.array([models[mesh].key for mesh in meshes]),
        matrices.astype(np.float32),
        np.ones((len(meshes), 4), np.float32),
        np.ones(len(meshes), bool),
        {},
        Revisions(*(new_key() for _ in Revisions._fields)),
    )
    return Frame(0, 0, 1, drawings, Surroundings(), (), (), ())


def _lit(frame: Frame, lamp: Lamp) -> Frame:
    return replace(frame, published=(Placed(1, lamp, IDENTITY),))


def _moved(frame: Frame, step: float) -> Frame:
    matrix = frame.drawings.matrix.copy()
    matrix[1, 0, 3] += step
    revisions = frame.drawings.revisions._replace(matrix=new_key())
    return replace(frame, drawings=replace(frame.drawings, matrix=matrix, revisions=revisions))


def _drawn(display: Display, frame: Frame, view: View) -> float:
    return _timed(partial(display.draw, frame, view)) + _timed(display.picture)


def _timed(runner: Callable[[], object]) -> float:
    start = perf_counter()
    runner()
    return perf_counter() - start
