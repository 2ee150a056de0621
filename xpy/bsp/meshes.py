"""Makes a solid of a mesh."""

import numpy as np
from numpy.typing import ArrayLike

from xpy.bsp.graphs import firsts
from xpy.bsp.kernels.layout import ITEMS, MIXED, ROUNDING, SHEET
from xpy.bsp.looks import Looks, find_looks
from xpy.bsp.memory import Block, Work, empty_solid, kernels
from xpy.bsp.parts import interpret, unite
from xpy.bsp.planes import find_planes, has_area
from xpy.bsp.shells import Edges, Shells, checked, crosses, find_shells
from xpy.geometry.arrays import Array

_WIDTHS = {"normals": 3, "uvs": 2, "colors": 4}


def read_mesh(
    vertices: ArrayLike,
    triangles: ArrayLike,
    entity: ArrayLike,
    materials: ArrayLike | None,
    attributes: dict[str, ArrayLike | None],
) -> tuple[Block, Looks, str | None]:
    """The solid, its looks, and its flaw."""
    points, corners = checked(vertices, triangles)
    entities = _labels("entities", entity, len(corners))
    kinds = _labels("materials", 0 if materials is None else materials, len(corners))
    given = [_attribute(name, attributes[name], len(points)) for name in _WIDTHS]
    shells, work = find_shells(points, corners), Work()
    sources = np.zeros(len(shells.triangles), ITEMS["source"])
    sources["plane"], sources["patch"] = find_planes(shells, work)
    if (sources["patch"] < 0).all():
        raise ValueError("the mesh is empty: none of its triangles has any area")
    looks = _dress(shells, sources, corners[shells.sources], kinds[shells.sources], given)
    sources["entity"], sources["part"] = entities[shells.sources], shells.parts
    sources["flags"] = (shells.parts < 0) * SHEET

    solid = _load(work, shells.points, shells.triangles, shells.mates, sources, shells.slack)
    if len(shells.volumes):
        meaning = interpret(shells, solid, work)
        sources["part"] = np.append(meaning.bodies, -1)[shells.parts]
        if meaning.is_inside_out.any():
            turned = np.append(meaning.is_inside_out, False)[shells.parts]
            shells.flip(turned)
            sources["plane"][turned] *= -1
            sources["patch"] = np.where(sources["patch"] < 0, -1, firsts(sources["plane"] + 0.0))
            solid = _load(
                work, shells.points, shells.triangles, shells.mates, sources, shells.slack
            )
        else:
            solid["faces"]["kind"] = np.append(meaning.bodies, -1)[solid["faces"]["kind"]]
        # The tree comes from the parts as they are, so each keeps its entity and fill throughout.
        is_folded = _grow(solid, work, shells.slack)
        if meaning.overlaps.any():
            tree = solid["nodes"]
            solid = _united(work, shells, sources, np.append(meaning.overlaps, False)[shells.parts])
            solid["nodes"] = tree
        if is_folded:
            _trim(solid, work, shells.slack)
    solid.fit()
    solid.head["grain"], solid.head["is_mixed"] = shells.grain, entities.min() != entities.max()
    return solid, looks, shells.flaw


def _labels(name: str, given: ArrayLike, count: int) -> Array:
    labels = np.asarray(given)
    if labels.dtype.kind not in "iu" or labels.shape not in ((), (count,)):
        raise ValueError(f"the {name} must be one whole number, or one for each of the triangles")
    if labels.min() <= MIXED or labels.max() >= 2**31:
        raise ValueError(f"the {name} must fit in 32 bits")
    return np.broadcast_to(labels.astype(np.int32), count)


def _attribute(name: str, given: ArrayLike | None, count: int) -> Array | None:
    if given is None:
        return None
    values = np.asarray(given, np.float64)
    if values.shape != (count, _WIDTHS[name]):
        raise ValueError(
            f"the {name} need the shape ({count}, {_WIDTHS[name]}), not {values.shape}"
        )
    if not abs(values).max() < 1e15:
        raise ValueError(f"some {name} are not finite numbers")
    return values.astype(np.float32)


def _dress(
    shells: Shells, sources: Array, corners: Array, materials: Array, given: list[Array | None]
) -> Looks:
    pairs = np.zeros((0, 2), np.intp)
    if any(values is not None for values in given):
        ones = np.flatnonzero(shells.mates > np.arange(len(shells.mates)))
        pairs = np.stack([ones, shells.mates[ones]], axis=1) // 3
        pairs = pairs[sources["patch"][pairs[:, 0]] == sources["patch"][pairs[:, 1]]]
    attributes = [None if values is None else values[corners] for values in given]
    looks, sources["look"], sources["fill"] = find_looks(
        shells.points.take(corners, axis=0), materials, attributes, pairs
    )
    return looks


def _load(
    work: Work, points: Array, triangles: Array, mates: Array, sources: Array, slack: float
) -> Block:
    solid, count = empty_solid(), len(sources)
    work["points"], work["corners"], work["mates"] = points, triangles.ravel(), mates
    work["sources"] = sources
    # It cannot be run twice, so it is given all the room that it could need.
    solid.reserve("faces", count)
    solid.reserve("points", 3 * count)
    work.reserve("numbers", 128)
    kernels.load_faces(solid.address, work.address, slack)
    for name in ("sources", "corners", "mates"):
        work.drop(name)
    work["found"] = np.zeros(1, np.int64)
    solid.reserve("buckets", 2 * count + 1)
    work.reserve("steps", count)
    work.run(solid, kernels.arrange, solid.address, work.address)
    solid["tiles"]["changed"] = 0
    for name in work.arrays:
        work.drop(name)
    solid.fit()
    return solid


def _grow(solid: Block, work: Work, slack: float) -> bool:
    """Gives it a tree, and says whether a part passes through itself."""

    def grow() -> None:
        kernels.shatter(solid.address, work.address)
        kernels.grow(solid.address, work.address, 0, 8)

    faces = len(solid["faces"])
    for name, room in (("shards", 3), ("points", 7), ("sprouts", 1)):
        work.resize(name, 0)
        work.reserve(name, room * faces + 256)
    for name in ("steps", "vertices", "links"):
        work.reserve(name, 1 << 14)
    work.head["rounding"] = ROUNDING * abs(solid["buckets"]["box"][0]).max()
    work.head["tilt"] = ROUNDING
    work.run(None, grow)
    work.drop("shards")
    work.drop("points")
    # Labelling uses up the leaves' points, so it too must not run out of room.
    for name in ("hits", "numbers", "grafts"):
        work.reserve(name, faces + 2)
    folded = kernels.label_by_winding(solid.address, work.address, slack)
    work.run(solid, kernels.plant, solid.address, work.address, 1)
    return bool(folded)


def _trim(solid: Block, work: Work, slack: float) -> None:
    work.head["snap"] = slack
    for step in (kernels.trim, kernels.replace, kernels.arrange, kernels.stitch):
        work.run(solid, step, solid.address, work.address)
    solid["tiles"]["changed"] = 0


def _united(work: Work, shells: Shells, sources: Array, chosen: Array) -> Block:
    keys = np.column_stack([sources[name] for name in ("patch", "look", "entity", "part")])
    likes = firsts(keys.astype(np.int64))
    points, triangles, likes = unite(
        shells.points, shells.triangles[chosen], sources["part"][chosen], likes[chosen]
    )
    made, areas = sources[likes], np.linalg.norm(crosses(points, triangles), axis=1)
    made["patch"][~has_area(points[triangles.T], areas, ROUNDING * abs(shells.points).max())] = -1
    triangles = np.concatenate([shells.triangles[~chosen], triangles + len(shells.points)])
    edges = Edges(triangles)
    pairs = edges.pairs()
    mates = edges.mates(pairs[edges.starts[pairs[:, 0]] == edges.ends[pairs[:, 1]]])
    points, sources = np.concatenate([shells.points, points]), np.append(sources[~chosen], made)
    return _load(work, points, triangles, mates, sources, shells.slack)
