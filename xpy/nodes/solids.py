"""Between the models that are drawn and the solids that are cut."""

from __future__ import annotations

import warnings
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from xpy import Box, Material, Mesh, Model, Node, Part, bsp
from xpy.nodes.dressing import plain_shape

_SOLIDS: WeakKeyDictionary[Model, bsp.Solid | None] = WeakKeyDictionary()
_FLAWS: WeakKeyDictionary[Model, str | None] = WeakKeyDictionary()


def solid_of(model: Model) -> bsp.Solid | None:
    """The model's bare shape, which is shared and must not be changed."""
    if model not in _SOLIDS:
        _SOLIDS[model] = _build(model.triangles())
    return _SOLIDS[model]


def dressed_solid(model: Model, matrix: np.ndarray) -> bsp.Solid | None:
    """A new one, placed by the matrix, whose materials are numbers among the model's parts."""
    parts = [(number, part.mesh) for number, part in enumerate(model.parts) if _has_faces(part)]
    if not parts or abs(np.linalg.det(matrix)) < 1e-18:
        return None
    corners = model.triangles().astype(float)
    # A pose would turn the normals in ways that only the display works out.
    normals = None if model.rest_pose else _column(parts, "normals", (0, 0, 0))
    if normals is not None:
        flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        flat /= np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-300)
        normals = np.where(normals.any(1, keepdims=True), normals, flat.repeat(3, 0))
    solid = _build(
        corners,
        materials=np.concatenate([np.full(len(mesh.faces), number) for number, mesh in parts]),
        normals=normals,
        uvs=_column(parts, "uvs", (0, 0)),
        colors=_column(parts, "colors", (1, 1, 1, 1)),
    )
    # Placed afterwards, so that the file's rounding is still recognised and its planes mended.
    return solid and solid.transformed(matrix)


def flaw_of(model: Model) -> str | None:
    if model not in _FLAWS:
        try:
            _FLAWS[model] = bsp.flaw(*_soup(model.triangles()))
        except ValueError as error:
            _FLAWS[model] = f"{error}. It cannot be cut, or felt by a collider."
    return _FLAWS[model]


def triangle_count(model: Model) -> int:
    return sum(len(part.mesh.faces) for part in model.parts if _has_faces(part))


def meshes_of(*groups: bsp.Faces) -> dict[int, Mesh]:
    """One for each material."""
    groups = tuple(faces for faces in groups if len(faces.triangles))
    if not groups:
        return {}
    materials = np.concatenate([faces.materials for faces in groups])
    columns = {
        name: np.concatenate([getattr(faces, name) for faces in groups], dtype=np.float32)
        for name in ("triangles", "normals", "uvs", "colors")
        if getattr(groups[0], name) is not None
    }
    meshes = {}
    used = np.flatnonzero(np.bincount(materials)).tolist()
    for material in used:
        chosen = materials == material if used[1:] else slice(None)
        own = {
            name: column[chosen].reshape(-1, column.shape[2]) for name, column in columns.items()
        }
        meshes[material] = Mesh(*_soup(own.pop("triangles")), **own)
    return meshes


def model_of(meshes: dict[int, Mesh], materials: tuple[Material, ...]) -> Model | None:
    parts = tuple(Part(mesh, materials[number]) for number, mesh in meshes.items())
    return Model(parts) if parts else None


def box_of(solid: bsp.Solid, *matrices: np.ndarray) -> Box:
    """The box around it in all those places."""
    low, high = np.asarray(solid.bounds)
    placed = np.array(matrices)
    middles = placed[:, :3, :3] @ ((low + high) / 2) + placed[:, :3, 3]
    halves = abs(placed[:, :3, :3]) @ ((high - low) / 2)
    return Box(tuple((middles - halves).min(0)), tuple((middles + halves).max(0)))


def relative(frame: np.ndarray, matrix: np.ndarray) -> np.ndarray | None:
    """The matrix as seen from the frame. None if either is scaled to nothing."""
    if (abs(np.linalg.det(np.array([frame, matrix]))) < 1e-18).any():
        return None
    seen = np.linalg.solve(frame, matrix)
    seen[3] = 0, 0, 0, 1
    return seen


def a_step_ago(node: Node, matrix: np.ndarray) -> np.ndarray:
    """Where something that the node carries was when the step began."""
    previous, present = node.previous_matrix, node.world_matrix
    seen = None if np.array_equal(previous, present) else relative(present, matrix)
    return matrix if seen is None else previous @ seen


@cache
def rehearse(effect: str) -> None:
    """Has the code for an effect compiled as the scene starts, rather than at its first use."""
    solid, aside = dressed_solid(plain_shape("box"), np.eye(4)), np.eye(4)
    aside[:3, 3] = 0.3
    assert solid
    other = solid.copy()
    solid.collisions(other, aside)
    if effect != "expose":
        solid.sweep(other, aside + 9 * np.eye(4, k=3), (-9, 0, 0))
    if effect == "collide":
        return
    if effect == "expose":
        section = solid.section(other, aside)
        meshes_of(section.rest, section.cap_faces, section.inside_faces)
    solid.merge(other, aside, "subtract")
    solid.faces(solid.take_changed())


def _build(corners: np.ndarray, **attributes: Any) -> bsp.Solid | None:
    # The author has been told of any flaw, at the scenefile's line.
    with warnings.catch_warnings(), suppress(ValueError):
        warnings.simplefilter("ignore", bsp.NotSolid)
        return bsp.Solid.from_mesh(*_soup(corners), **attributes)
    return None


def _has_faces(part: Part) -> bool:
    return bool(part.mesh.faces.shape[1] == 3)


def _soup(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3)


def _column(parts: list[tuple[int, Mesh]], name: str, blank: tuple[int, ...]) -> np.ndarray | None:
    if all(getattr(mesh, name) is None for _, mesh in parts):
        return None
    columns = [
        np.tile(blank, (mesh.faces.size, 1))
        if getattr(mesh, name) is None
        else getattr(mesh, name)[mesh.faces.ravel()]
        for _, mesh in parts
    ]
    return np.concatenate(columns, dtype=float)
