"""Decides what the closed parts of a mesh mean together, and unites those that overlap."""

from typing import NamedTuple

import numpy as np

from xpy.bsp.graphs import heaviest, run_starts
from xpy.bsp.kernels.layout import CROSSES
from xpy.bsp.memory import Block, Work, kernels
from xpy.bsp.shells import Shells, crosses
from xpy.geometry.arrays import Array


class Meaning(NamedTuple):
    """For each part."""

    is_inside_out: Array
    bodies: Array
    """Itself, or for a cavity the part that it hollows."""
    overlaps: Array
    """Whether its body meets another."""


def interpret(shells: Shells, solid: Block, work: Work) -> Meaning:
    """`solid` holds the mesh's faces."""
    count = len(shells.volumes)
    flipped, bodies, overlaps = shells.volumes < 0, np.arange(count), np.zeros(count, bool)
    if count < 2:
        return Meaning(flipped, bodies, overlaps)
    largest = int(np.bincount(shells.parts + 1)[1:].argmax())
    work.run(None, kernels.find_contacts, solid.address, work.address, largest, 2 * shells.slack)
    contacts = work["pairs"].reshape(-1, 3).copy()
    containers = _containers(shells, solid, work, contacts[contacts[:, 2] & CROSSES > 0, :2])
    for part in sorted(containers, key=lambda part: -abs(shells.volumes[part])):
        outer = containers[part]
        if bodies[outer] != outer:
            continue
        # What is inside an inside-out part was most likely turned with it.
        if flipped[part] != flipped[outer]:
            bodies[part] = outer
        else:
            overlaps[[part, outer]] = True
        flipped[part] = flipped[outer]
    met = bodies[contacts[:, :2]]
    overlaps[met[met[:, 0] != met[:, 1]]] = True
    return Meaning(flipped, bodies, overlaps[bodies])


def _containers(shells: Shells, solid: Block, work: Work, crossing: Array) -> dict[int, int]:
    """For each part that is wholly within others, the smallest of them."""
    count, closed = len(shells.volumes), shells.parts >= 0
    parts, triangles = shells.parts[closed], shells.triangles[closed]
    probes = np.empty(count, np.intp)
    probes[parts] = heaviest(parts, np.linalg.norm(crosses(shells.points, triangles), axis=1))
    work["points"] = [0.31, 0.33, 0.36] @ shells.points[triangles[probes]]
    work.run(None, kernels.find_windings, solid.address, work.address, shells.slack)
    inner, outer, turns = work["pairs"].reshape(-1, 3).T
    keys, groups = np.unique(inner * count + outer, return_inverse=True)
    keys = keys[np.bincount(groups, turns) != 0]
    keys = keys[~np.isin(keys, [crossing @ [count, 1], crossing @ [1, count]])]
    inner, outer = np.divmod(keys, count)

    order = np.argsort(parts, kind="stable")
    corners, starts = shells.points[triangles[order].ravel()], 3 * run_starts(parts[order])
    low, high = np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)
    sizes, slack = abs(shells.volumes), 2 * shells.slack
    fits = ((low[outer] <= low[inner] + slack) & (high[inner] <= high[outer] + slack)).all(1)
    fits &= sizes[inner] < sizes[outer] * (1 - 1e-9)
    order = np.flatnonzero(fits)[np.argsort(-sizes[outer[fits]], kind="stable")]
    return dict(zip(inner[order].tolist(), outer[order].tolist(), strict=True))


def unite(
    points: Array, triangles: Array, bodies: Array, likes: Array
) -> tuple[Array, Array, Array]:
    """The points and triangles of the union of some bodies, and for each the one that it is like.

    Only triangles that are alike are joined. A body that manifold3d refuses is left as it is.
    """
    from manifold3d import Error, Manifold, Mesh64, OpType

    order = np.argsort(bodies, kind="stable")
    solids, meshes = [], []
    for rows in np.split(order, run_starts(bodies[order])[1:]):
        used, corners = np.unique(triangles[rows], return_inverse=True)
        corners = corners.reshape(-1, 3)
        mesh = Mesh64(
            points[used], corners.astype(np.uint64), face_id=likes[rows].astype(np.uint64)
        )
        solid = Manifold(mesh)
        if solid.status() == Error.NoError:
            solids.append(solid)
        else:
            meshes.append(mesh)
    meshes.append(Manifold.batch_boolean(solids, OpType.Add).to_mesh64())
    found = [np.asarray(mesh.vert_properties)[:, :3] for mesh in meshes]
    starts = np.cumsum([0, *map(len, found)])
    joined = [np.asarray(m.tri_verts, np.intp) + at for m, at in zip(meshes, starts, strict=False)]
    ids = [np.asarray(mesh.face_id, np.intp) for mesh in meshes]
    return np.concatenate(found), np.concatenate(joined), np.concatenate(ids)
