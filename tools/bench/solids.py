"""Partitioning trees on a building of 100,000 triangles, beside manifold3d, FCL and Bullet."""

import pickle
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import building
import fcl
import numpy as np
from measuring import Result, race

from xpy.bsp import Solid
from xpy.geometry.arrays import Array, Vector

SIZE = "100k"
DRILL_FRAMES = 2000
DRILL_BUDGET = 0.004
# Each starts with the bit along y, by the outer wall at y = 0.
DRILLS = {
    "straight through a wall": ((4.6, -0.45, 2.5), (0, 1, 0)),
    "dragged along a wall": ((4.6, -0.1, 2.5), (1, 0, 0)),
}


def measure() -> Iterator[Result]:
    parts = building.parts(SIZE)
    mesh = building.arrays(building.union(parts))
    house = Solid.from_mesh(*mesh)
    ours, peer = race(lambda: Solid.from_mesh(*mesh), lambda: _fcl_model(*mesh), rounds=3)
    yield Result(f"building a tree of {len(mesh[1]):,} triangles", ours, peer, "python-fcl", 2)
    yield Result("its peak memory", _peak(lambda: Solid.from_mesh(*mesh)), 100, "100 MB", 1, "MB")
    yield from _field(house, parts)
    yield _holes(house, parts)
    yield _collision(house, mesh)
    yield _ray(house, mesh)
    for name, path in DRILLS.items():
        yield from _drill(house, name, drill_poses(*path))


def _cylinder(size: tuple[float, float]) -> Solid:
    return Solid.from_mesh(*building.arrays(building.cylinder(*size)), entity=2)


def _peak(job: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _each(call: Callable[[Any], object], items: list[Any]) -> Callable[[], None]:
    def run() -> None:
        for item in items:
            call(item)

    return run


def _field(house: Solid, parts: list[Any]) -> Iterator[Result]:
    poses, peer = list(building.poses(SIZE, 200)), building.PartByPart(parts, *building.FIELD)
    section = partial(house.section, _cylinder(building.FIELD))

    def draw(pose: Array) -> object:
        cut = section(pose)
        return cut.rest, cut.cap_faces

    runners = _each(section, poses), _each(draw, poses), _each(peer.cut, poses)
    ours, drawn, theirs = (seconds / len(poses) for seconds in race(*runners, rounds=4))
    yield Result("a force field", ours, theirs, "manifold3d part by part", 1 / 10)
    what = "the same, with its tiles and caps read out for drawing"
    yield Result(what, drawn, theirs, "manifold3d part by part", None)


def _holes(house: Solid, parts: list[Any]) -> Result:
    poses, bit, rounds = list(building.poses(SIZE, 1000)), _cylinder(building.BIT), 7
    houses = [house.copy() for _ in range(rounds)]
    peers = [building.PartByPart(parts, *building.BIT) for _ in range(rounds)]
    ours, theirs = race(
        lambda: _each(partial(houses.pop().subtract, bit), poses)(),
        lambda: _each(partial(peers.pop().cut, keep=True), poses)(),
        rounds=rounds,
    )
    what = "one of 1,000 scattered holes"
    return Result(what, ours / 1000, theirs / 1000, "manifold3d part by part", 1 / 8)


def _fcl_model(vertices: Array, triangles: Array) -> Any:
    model = fcl.BVHModel()
    model.beginModel(len(vertices), len(triangles))
    model.addSubModel(vertices, triangles)
    model.endModel()
    return model


def _collision(house: Solid, mesh: tuple[Array, Array]) -> Result:
    poses = list(building.poses(SIZE, 1000))
    still = fcl.CollisionObject(_fcl_model(*mesh))
    moving = fcl.CollisionObject(_fcl_model(*building.arrays(building.cylinder(*building.BODY))))
    places = [fcl.Transform(pose[:3, :3].copy(), pose[:3, 3].copy()) for pose in poses]
    request, body = fcl.CollisionRequest(), _cylinder(building.BODY)

    def ours() -> None:
        for pose in poses:
            house.collisions(body, pose)

    def theirs() -> None:
        for place in places:
            moving.setTransform(place)
            fcl.collide(still, moving, request, fcl.CollisionResult())

    our_time, their_time = race(ours, theirs, rounds=25)
    return Result("a collision", our_time / 1000, their_time / 1000, "python-fcl", 1 / 3)


def _ray(house: Solid, mesh: tuple[Array, Array]) -> Result:
    from panda3d import bullet, core

    triangles = bullet.BulletTriangleMesh()
    points = core.PTA_LVecBase3f([core.LVecBase3f(*point) for point in mesh[0].tolist()])
    triangles.add_array(points, core.PTA_int(mesh[1].ravel().tolist()))
    node, world = bullet.BulletRigidBodyNode("building"), bullet.BulletWorld()
    node.add_shape(bullet.BulletTriangleMeshShape(triangles, dynamic=False))
    world.attach(node)
    rays = [
        (pose[:3, 3].copy(), pose[:3, 3] + 10 * pose[:3, 2]) for pose in building.poses(SIZE, 2000)
    ]
    their_rays = [(core.Point3(*start), core.Point3(*end)) for start, end in rays]

    def ours() -> None:
        for start, end in rays:
            house.raycast(start, end)

    def theirs() -> None:
        for start, end in their_rays:
            world.ray_test_closest(start, end)

    our_time, their_time = race(ours, theirs, rounds=25)
    return Result("a ray of 10 m", our_time / 2000, their_time / 2000, "Panda3D's Bullet", 1 / 4)


def drill_poses(start: Vector, way: Vector, frames: int = DRILL_FRAMES) -> Array:
    """1 mm a frame, with 1 mm of tremor in position, and a wobble of as much at the tip."""
    random = np.random.default_rng(3)
    wobble = np.cross(random.normal(0, 0.001 / 0.3, (frames, 1, 3)), np.eye(3))
    rotations = np.linalg.solve(np.eye(3) - wobble / 2, np.eye(3) + wobble / 2)
    poses = np.tile(np.eye(4), (frames, 1, 1))
    poses[:, :3, :3] = rotations @ [[1, 0, 0], [0, 0, 1], [0, -1, 0]]
    poses[:, :3, 3] = start + np.outer(np.arange(frames) * 0.001, way)
    poses[:, :3, 3] += random.normal(0, 0.001, (frames, 3))
    return poses


def _drill(house: Solid, name: str, poses: Array) -> Iterator[Result]:
    bit, cuts, frames = _cylinder(building.BIT), [], []
    wall = house.copy()
    for pose in poses:
        start = time.perf_counter()
        wall.subtract(bit, pose)
        cuts.append(time.perf_counter() - start)
        wall.faces(wall.take_changed())
        frames.append(time.perf_counter() - start)
    what = f"a hand-held drill {name}, 99th percentile of {len(poses):,} frames"
    yield Result(what, float(np.percentile(cuts, 99)), DRILL_BUDGET, "the budget", 1)
    what = "the same, with the changed tiles read out for drawing"
    yield Result(what, float(np.percentile(frames, 99)), DRILL_BUDGET, "the budget", None)
    before, after = (len(pickle.dumps(solid)) / 1e3 for solid in (house, wall))
    yield Result(
        "the memory that it adds", after - before, before, "the building's own", 0.25, "kB"
    )
