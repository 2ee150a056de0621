"""Gives triangles that lie on one plane, but for rounding, exactly the same plane."""

import numpy as np

from xpy.bsp.graphs import dots, firsts, heaviest, sums
from xpy.bsp.kernels.layout import ASKEW, ROUNDING, SNAP
from xpy.bsp.memory import Work, kernels
from xpy.bsp.shells import Shells, crosses
from xpy.geometry.arrays import Array


def find_planes(shells: Shells, work: Work) -> tuple[Array, Array]:
    """Each triangle's plane, and a number for that plane and facing; -1 if it has no area.

    Where single precision had put points off their planes, it moves them back.
    """
    points, triangles, count = shells.points, shells.triangles, len(shells.triangles)
    normals, corners = crosses(points, triangles), points.take(triangles.T, axis=0)
    areas = np.sqrt(dots(normals, normals))
    own = _own_planes(normals, areas, corners)

    work["points"], work["corners"], work["mates"] = points, triangles.ravel(), shells.mates
    work.resize("sources", count)["plane"] = own
    work["found"] = np.argsort(-areas.astype(np.float32), kind="stable")
    work.reserve("numbers", count)
    work.run(None, kernels.find_patches, work.address, shells.slack)
    groups = work["sources"]["patch"].astype(np.intp)
    planes = _fitted(groups, own, areas, corners)
    strays = _misfit(planes, corners) > 2 * shells.slack
    planes[strays] = own[strays]

    # Patches that do not touch, such as the walls along a corridor, may share a plane too.
    signs = np.where(planes[:, :3] @ ASKEW < 0, -1.0, 1.0)[:, None]
    planes *= signs
    low, size = points.min(0), float(np.ptp(points, axis=0).max())
    step = min(max(1e-7, 3000 * shells.slack / size), 1e-3)
    keys = np.column_stack([planes[:, :3], (planes[:, 3] - planes[:, :3] @ low) / size])
    shared = _fitted(firsts(np.floor(keys / step + 0.37)), planes, areas, corners)
    fits = _misfit(shared, corners) <= 2 * shells.slack
    patches = firsts(planes)
    fits = np.bincount(patches, ~fits)[patches] == 0
    planes = np.where(fits[:, None], shared, planes) * signs + 0.0

    rounding = ROUNDING * abs(points).max()
    if shells.grain and _misfit(planes, corners).max() > rounding:
        _settle(shells, planes, corners, rounding)
        # Where more than three planes meet, that cannot be done, and triangles keep their own.
        corners, normals = points.take(triangles.T, axis=0), crosses(points, triangles)
        areas, strays = np.sqrt(dots(normals, normals)), _misfit(planes, corners) > 2 * SNAP * size
        planes[strays] = _own_planes(normals, areas, corners)[strays] + 0.0
    return planes, np.where(has_area(corners, areas, rounding), firsts(planes), -1)


def has_area(corners: Array, areas: Array, rounding: float) -> Array:
    sides = abs(corners[1] - corners[0]) + abs(corners[2] - corners[0])
    found: Array = areas > rounding / 8 * (sides[:, 0] + sides[:, 1] + sides[:, 2])
    return found


def _own_planes(normals: Array, areas: Array, corners: Array) -> Array:
    units = normals / np.maximum(areas, 1e-300)[:, None]
    return np.column_stack([units, dots(units, corners[0])])


def _fitted(groups: Array, planes: Array, areas: Array, corners: Array) -> Array:
    """The mean plane of each triangle's group, as a correction to its largest's: exact stays so."""
    leaders, count = heaviest(groups, areas), len(areas)
    weights = areas / np.maximum(np.bincount(leaders, areas)[leaders], 1e-300)
    led = planes.take(leaders, axis=0)[:, :3]
    normals = planes[:, :3] + sums(leaders, (planes[:, :3] - led) * weights[:, None], count)
    normals /= np.maximum(np.sqrt(dots(normals, normals)), 1e-300)[:, None]
    normals, anchors = normals.take(leaders, axis=0), corners[0].take(leaders, axis=0)
    rises = dots(normals, (corners - anchors).sum(0)) / 3
    offsets = dots(normals, anchors) + np.bincount(leaders, rises * weights)[leaders]
    return np.column_stack([normals, offsets])


def _misfit(planes: Array, corners: Array) -> Array:
    worst: Array = abs(dots(corners, planes[:, :3]) - planes[:, 3]).max(0)
    return worst


def _settle(shells: Shells, planes: Array, corners: Array, rounding: float) -> None:
    """Moves each point to where its planes meet, by least squares, if they do meet nearby."""
    count, which, normals = len(shells.points), shells.triangles.T.ravel(), planes[:, :3]
    outer = (normals[:, :, None] * normals[:, None, :]).reshape(-1, 9)
    matrices = sum(sums(column, outer, count) for column in shells.triangles.T)
    inverses = np.linalg.inv(np.reshape(matrices, (-1, 3, 3)) + 1e-6 * np.eye(3))
    points, errors = shells.points.copy(), planes[:, 3] - dots(corners, normals)
    for _ in range(3):
        pulls = sums(which, (errors[..., None] * normals).reshape(-1, 3), count)
        points += dots(inverses, pulls[:, None])
        errors = planes[:, 3] - dots(points.take(shells.triangles.T, axis=0), normals)
    is_settled = np.bincount(which, abs(errors.ravel()) > rounding, count) == 0
    is_settled &= abs(points - shells.points).max(1) <= 16 * shells.slack
    shells.points[is_settled] = points[is_settled]
