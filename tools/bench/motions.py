"""How long a long motion takes to load and to place, and how fast a limb can be dragged."""

import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pybvh
from measuring import Result, race
from pymotion.io.bvh import BVH
from pymotion.ops.skeleton import fk

import xpy.motion
from xpy.motion import Motion, Skeleton

FRAMES = 100_000
# The tree of the CMU library's 31 joints.
PARENTS = [-1, 0, 1, 2, 3, 4, 0, 6, 7, 8, 9, 0, 11, 12, 13, 14, 15]
PARENTS += [13, 17, 18, 19, 20, 21, 20, 13, 24, 25, 26, 27, 28, 27]
POSES = 1000


def write_capture(path: Path, frames: int) -> None:
    """Like a converted capture: four decimals, either sign, and one to three digits before them."""
    chance = np.random.default_rng(0)
    offsets = chance.normal(0, 2, (len(PARENTS), 3)).round(5)
    skeleton = Skeleton([f"Joint{n}" for n in range(len(PARENTS))], PARENTS, offsets, offsets)
    columns = len(skeleton.limits)
    xpy.motion.save(Motion(skeleton, 120, np.zeros((1, columns))), path)
    header = path.read_text().rsplit("\n", 2)[0].replace("Frames: 1", f"Frames: {frames}")
    phases = np.outer(np.arange(frames), chance.uniform(0.01, 0.1, columns))
    values = np.sin(phases) * chance.exponential(20, columns) + chance.normal(0, 10, columns)
    np.savetxt(path, values, "%.4f", header=header, comments="")


def _peak_megabytes(runner: Callable[[], object]) -> float:
    tracemalloc.start()
    runner()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        long, short = Path(folder, "long.bvh"), Path(folder, "short.bvh")
        write_capture(long, FRAMES)
        write_capture(short, POSES)
        motion, theirs = xpy.motion.load(long), pybvh.read_bvh_file(long, world_up="+y")
        loaders = lambda: xpy.motion.load(long), lambda: pybvh.read_bvh_file(long, world_up="+y")
        what = f"Load {FRAMES:,} frames of 31 joints ({long.stat().st_size / 1e6:.0f} MB)"
        ours, peer = race(*loaders, rounds=3)
        yield Result(what, ours, peer, "pybvh", 1 / 4)
        ours, peer = map(_peak_megabytes, loaders)
        yield Result("Peak memory of that load", ours, peer, f"pybvh: {peer:.0f} MB", 1, "MB")
        clip, other = xpy.motion.load(short), BVH()
        other.load(short)

    np.testing.assert_allclose(motion.positions(), theirs.joint_positions(), atol=1e-6)
    # joint_positions() would answer from its cache.
    ours, peer = race(motion.positions, lambda: pybvh.frames_to_node_positions(theirs), rounds=2)
    yield Result("Every joint's position in those frames", ours, peer, "pybvh", 1 / 10)

    turns, slides, parents, offsets, *_ = other.get_data()
    own_turns, own_slides = clip.quaternions(), clip.translations()
    expected = fk(turns[7], slides[7, 0], offsets, parents)[0]
    np.testing.assert_allclose(clip.placement_at(7).origins, expected, atol=1e-4)
    from_angles, from_quaternions, peer = race(
        lambda: [clip.placement_at(frame) for frame in range(POSES)],
        lambda: [
            xpy.motion.place(clip.skeleton, own_turns[f], own_slides[f]) for f in range(POSES)
        ],
        lambda: [fk(turns[frame], slides[frame, 0], offsets, parents) for frame in range(POSES)],
        rounds=7,
    )
    for form, ours in (("Euler angles", from_angles), ("quaternions", from_quaternions)):
        yield Result(f"One pose, from {form}", ours / POSES, peer / POSES, "upc-pymotion", 1 / 10)

    limb, path = xpy.motion.Limb(clip, "Joint20"), clip.positions()[:100, 20]
    path += clip.positions()[0, 17] - clip.positions()[:100, 17]

    def drag() -> None:
        reach = None
        for target in path:
            reach = limb.reach(0, target, reach)

    (ours,) = race(drag, rounds=3)
    yield Result("One step of dragging a hand", ours / len(path), 1 / 60, "a frame at 60 Hz", None)
