"""How faces look.

A look is a material and an affine map from position to normal, texture coordinates and colour. So
a piece of a face keeps its look however it is cut, and no merge handles attributes. A fill is the
look of a cut through a material: flat, of one colour, with the texture projected along an axis.
"""

from dataclasses import dataclass

import numpy as np

from xpy.bsp.graphs import components, dots, firsts, heaviest, sums
from xpy.bsp.kernels.layout import ITEMS
from xpy.bsp.memory import Work, kernels
from xpy.geometry.arrays import Array

_LOOK = ITEMS["look"]
_NORMAL, _UV, _COLOR = slice(0, 3), slice(3, 5), slice(5, 9)


@dataclass(frozen=True, eq=False)
class Faces:
    """Triangles, with what is needed to draw them."""

    triangles: Array
    """(n, 3, 3), anticlockwise."""
    materials: Array
    """(n,)."""
    entities: Array
    """(n,)."""
    normals: Array
    """(n, 3, 3), flat where none were given."""
    uvs: Array | None
    """(n, 3, 2)."""
    colors: Array | None
    """(n, 3, 4)."""

    def __len__(self) -> int:
        return len(self.triangles)


def corners_of(triangles: Array) -> Array:
    """The (n, 3, 3) corners of the kernels' triangle records."""
    return triangles.view(np.float64).reshape(-1, 14)[:, :9].copy().reshape(-1, 3, 3)


class Looks:
    """A table whose rows are never changed, so that solids can share them."""

    def __init__(self, rows: Array, has_uvs: bool, has_colors: bool) -> None:
        self.rows, self.has_uvs, self.has_colors = rows, has_uvs, has_colors
        self._room, self._settled = rows, len(rows)
        self._fills: dict[bytes, int] | None = None

    def copy(self) -> "Looks":
        return Looks(self.rows, self.has_uvs, self.has_colors)

    def __reduce__(self) -> tuple[object, ...]:
        return Looks, (self.rows, self.has_uvs, self.has_colors)

    def moved(self, matrix: Array) -> "Looks":
        rows, linear = self.rows.copy(), matrix[:3, :3]
        inverse, scale = np.linalg.inv(linear), abs(np.linalg.det(linear)) ** (1 / 3)
        rows["origin"] = rows["origin"] @ linear.T + matrix[:3, 3]
        slopes = inverse.T @ rows["slopes"].reshape(-1, 3, 9)
        for channels in (rows["value"], slopes):
            channels[..., _NORMAL] = channels[..., _NORMAL] @ (inverse * scale)
        rows["slopes"] = slopes.reshape(-1, 27)
        if self.has_uvs:
            rows["density"] /= scale
        return Looks(rows, self.has_uvs, self.has_colors)

    def adopt(self, other: "Looks") -> Array:
        """Adds another table's rows, and gives their numbers here. A known fill is not repeated."""
        if self._fills is None:
            self._fills = {key: row for row, key in self._fill_keys()}
        start, count = len(self.rows), len(self.rows) + len(other.rows)
        numbers = np.arange(start, count)
        for row, key in other._fill_keys():  # noqa: SLF001
            numbers[row] = self._fills.setdefault(key, start + row)
        if (numbers >= start).any():
            if count > len(self._room):
                self._room = np.zeros(count + count // 2, _LOOK)
                self._room[:start] = self.rows
            self._room[start:count] = other.rows
            self.rows = self._room[:count]
        self.has_uvs |= other.has_uvs
        self.has_colors |= other.has_colors
        return numbers

    def _fill_keys(self) -> list[tuple[int, bytes]]:
        rows = np.flatnonzero(self.rows["density"])
        fills = self.rows[rows]
        scales = np.round(4 * np.log2(fills["density"])) + 0.0
        keys = np.column_stack([fills["material"], scales, fills["value"][:, _COLOR]])
        return [(row, key.tobytes()) for row, key in zip(rows.tolist(), keys, strict=True)]

    @property
    def is_bloated(self) -> bool:
        return len(self.rows) > 2 * self._settled + 4096

    def only(self, *users: Array) -> "Looks":
        """A table of just the rows that those arrays name. It renumbers them in place."""
        kept = np.unique(np.concatenate([numbers[numbers >= 0] for numbers in users]))
        for numbers in users:
            numbers[...] = np.where(numbers >= 0, np.searchsorted(kept, numbers), numbers)
        return Looks(self.rows[kept], self.has_uvs, self.has_colors)

    def dress(self, work: Work) -> Faces:
        """Makes Faces of the triangles in the workspace."""
        if work.arrays["table"] is not self.rows:
            work.lend("table", self.rows)
        work.run(None, kernels.paint, work.address)
        corners = work["painted"].view(np.float64).reshape(-1, 3, 12).copy()
        materials, entities = work["triangles"]["look"].copy(), work["triangles"]["entity"].copy()
        work.rest()
        uvs = corners[..., 6:8] if self.has_uvs else None
        colors = corners[..., 8:] if self.has_colors else None
        return Faces(corners[..., :3], materials, entities, corners[..., 3:6], uvs, colors)


def find_looks(
    corners: Array, materials: Array, attributes: list[Array | None], neighbours: Array
) -> tuple[Looks, Array, Array]:
    """The table, and each triangle's look and fill.

    `attributes` are the normals, uvs and colours at the (n, 3) corners. `neighbours` are pairs of
    adjacent triangles on one plane, which share a look if one map fits both.
    """
    count, (_, uvs, colors) = len(corners), attributes
    if all(attribute is None for attribute in attributes):
        kinds, fills = np.unique(materials, return_inverse=True)
        rows = np.zeros(len(kinds), _LOOK)
        rows["material"], rows["density"], rows["value"][:, _COLOR] = kinds, 1, 1
        return Looks(rows, False, False), fills, fills
    values = np.zeros((count, 3, 9), np.float32)
    values[..., _COLOR] = 1
    for columns, attribute in zip((_NORMAL, _UV, _COLOR), attributes, strict=True):
        if attribute is not None:
            values[..., columns] = attribute
    sides, changes = corners[:, 1:] - corners[:, :1], values[:, 1:] - values[:, :1]
    normals = np.cross(sides[:, 0], sides[:, 1])
    areas = np.sqrt(dots(normals, normals))
    duals = np.stack([np.cross(sides[:, 1], normals), np.cross(normals, sides[:, 0])], axis=2)
    duals /= np.maximum(areas**2, 1e-300)[:, None, None]
    slopes = np.clip(duals, -1e18, 1e18).astype(np.float32) @ changes

    def misfit(ones: Array, others: Array) -> Array:
        away = (corners[others] - corners[ones, :1]).astype(np.float32)
        errors = away @ slopes[ones] + values[ones, :1] - values[others]
        return np.asarray(abs(errors).reshape(-1, 27).max(1, initial=0) > 2e-5)

    neighbours = neighbours[materials[neighbours[:, 0]] == materials[neighbours[:, 1]]]
    leaders = heaviest(components(count, *neighbours[~misfit(*neighbours.T)].T), areas)
    led = np.flatnonzero(leaders != np.arange(count))
    strays = led[misfit(leaders[led], led)]
    leaders[strays] = strays
    leaders, looks = np.unique(leaders, return_inverse=True)

    shades = values[:, :, _COLOR].mean(1, dtype=float)
    keys = np.column_stack([materials, np.round(shades * 8) + 0.0])
    kinds, fills = np.unique(firsts(keys), return_inverse=True)
    rows = np.zeros(len(leaders) + len(kinds), _LOOK)
    own, filling = rows[: len(leaders)], rows[len(leaders) :]
    own["origin"], own["value"], own["slopes"] = (
        corners[leaders, 0],
        values[leaders, 0],
        slopes[leaders].reshape(-1, 27),
    )
    rows["material"] = materials[np.append(leaders, kinds)]
    weights = areas + 1e-300
    totals = sums(fills, shades * weights[:, None], len(kinds))
    filling["value"][:, _COLOR] = totals / np.bincount(fills, weights)[:, None]
    texels = abs(np.linalg.det(changes[..., _UV].astype(float)))
    group = firsts(materials.astype(np.int64)[:, None])
    density = np.sqrt(np.bincount(group, texels) / (np.bincount(group, areas) + 1e-300))
    filling["density"] = np.clip(density[group[kinds]], 1e-30, 1e30) if uvs is not None else 1
    return Looks(rows, uvs is not None, colors is not None), looks, fills + len(leaders)
