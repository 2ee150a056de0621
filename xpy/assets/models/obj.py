"""Wavefront OBJ."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xpy.assets.models.draft import Draft
from xpy.assets.models.lines import Lines, plain_text, words_by_line
from xpy.assets.models.mtl import Library
from xpy.assets.models.polygons import segments, triangulate
from xpy.assets.models.surface import Surface, rgba, vertex_normals
from xpy.geometry.arrays import Array
from xpy.geometry.colors import to_linear

_NAMED = {"v": "vertex", "vt": "texture coordinate", "vn": "normal"}


def read(data: bytes, draft: Draft) -> None:
    draft.up = "y"
    lines = Lines(_unfolded(plain_text(data, draft)), draft)
    obj = _Obj(lines, draft)
    library = Library([name for _, name in lines.rests("mtllib")], draft)
    numbers = {"": 0}
    changes = [(-1, 0)]
    changes += [(row, numbers.setdefault(n, len(numbers))) for row, n in lines.rests("usemtl")]
    draft.count("pieces", len(numbers))
    names = list(numbers)

    for corners, faces, rows in obj.faces():
        used = _in_force(changes, rows)
        order = used.argsort(kind="stable")
        for chosen in np.split(order, np.flatnonzero(np.diff(used[order])) + 1):
            if len(chosen):
                surface = obj.surface(corners[faces[chosen]])
                surface.material = library.material(names[used[chosen[0]]])
                if surface.colors is not None and surface.material.texture:
                    # Scanners write the same colours both ways; together they would be too dark.
                    surface.colors = None
                elif surface.colors is not None:
                    white = (1, 1, 1, surface.material.color[3])
                    surface.material = replace(surface.material, color=white)
                draft.surfaces.append(surface)

    if len(lines.rows("surf")) or len(lines.rows("curv")):
        cause = "xpy does not read its NURBS curves and surfaces; export them as polygon meshes"
        if not draft.surfaces:
            raise draft.error(cause)
        draft.warn(cause)
    if not draft.surfaces and len(obj.vertices):
        points = np.arange(len(obj.vertices))[:, None]
        draft.surfaces.append(Surface(obj.vertices, points, colors=obj.colors))
        if obj.colors is None:
            draft.warn("it has no faces, so its vertices are drawn as points")


def _unfolded(text: bytes) -> bytes:
    """Joins lines of numbers that end in a backslash, and keeps the later lines' numbers."""
    if b"\\\n" not in text and b"\\ " not in text:
        return text
    return re.sub(
        rb"(?m)^(?:v[tn]?|[flp]) (?:.*\\ *\n)+.*",
        lambda lines: re.sub(rb"\\ *\n", b" ", lines[0]) + b"\n" * lines[0].count(b"\n"),
        text + b"\n",
    )[:-1]


def _in_force(changes: list[tuple[int, int]], rows: Array) -> Array:
    """For each row, the value of the last (row, value) before it."""
    at, values = np.array(changes).T
    return np.asarray(values[at.searchsorted(rows) - 1])


class _Obj:
    """A corner is three numbers: its vertex, its UV and its normal, with -1 for none."""

    def __init__(self, lines: Lines, draft: Draft) -> None:
        self._lines, self._draft = lines, draft
        draft.count("vertices", len(lines.rows("v")))
        table = lines.table("v", 3, 6)
        self.vertices = table[:, :3]
        self.colors: Array | None = None
        if (colored := np.isfinite(table[:, 5])).any():
            full = 255 if table[colored, 3:].max() > 1.5 else 1
            self.colors = rgba(to_linear(np.where(colored[:, None], table[:, 3:] / full, 1)))
        # The last row of each serves the corners that have none.
        uvs = np.nan_to_num(lines.table("vt", 1, 2))
        self._uvs = np.concatenate([uvs, [(0, 0)]]) * (1, -1) + (0, 1)
        self._normals = np.concatenate([lines.table("vn", 3, 3), [(0, 0, 0)]])

    def faces(self) -> Iterator[tuple[Array, Array, Array]]:
        """For triangles, lines and points: corners, faces of corner numbers, each face's row."""
        corners, counts, rows = self._corners("f")
        if len(short := rows[counts < 3]):
            # Only a last line that never ended has no blank one after it.
            if short[-1] == len(self._lines) - 1:
                raise self._draft.cut_short(self._lines.last)
            self._draft.warn(f"its face on line {short[0] + 1} has fewer than three corners")
        triangles, owners = triangulate(self.vertices, corners[:, 0], counts, self._draft)
        if (corners[:, 2] < 0).any():
            self._smooth(corners, triangles, counts, rows)
        yield corners, triangles, rows[owners]
        corners, counts, rows = self._corners("l")
        yield corners, segments(counts), rows.repeat(np.maximum(counts - 1, 0))
        corners, counts, rows = self._corners("p")
        yield corners, np.arange(len(corners))[:, None], rows.repeat(counts)

    def surface(self, faces: Array) -> Surface:
        """Makes one vertex of each different corner of (F, n, 3) faces."""
        corners = faces.reshape(-1, 3)
        first, numbers = _distinct(*(corners + 1).T)
        vertex, uv, normal = corners[first].T
        return Surface(
            self.vertices[vertex],
            numbers.reshape(len(faces), -1),
            normals=self._normals[normal] if normal.max() >= 0 else None,
            uvs=self._uvs[uv] if uv.max() >= 0 else None,
            colors=None if self.colors is None else self.colors[vertex],
        )

    def _corners(self, keyword: str) -> tuple[Array, Array, Array]:
        """The corners on those lines, how many each line has, and the lines' rows."""
        rows = self._lines.rows(keyword)
        text = self._lines.text(rows, 1).replace(b"//", b"/0/")
        text = text.replace(b"/ ", b" ").replace(b"/\n", b"\n")
        counts = words_by_line(text)
        numbers = self._lines.numbers(text.replace(b"/", b" "), rows, int)
        # One word a line makes the numbers in each corner countable.
        widths = words_by_line(text.replace(b" ", b"\n").replace(b"/", b" "))
        widths = widths[widths > 0]
        starts, corner_rows = widths.cumsum() - widths, rows.repeat(counts)
        corners = np.full((len(widths), 3), -1)
        for column, (kind, name) in enumerate(_NAMED.items()):
            has = widths > column
            given, defined = numbers[starts[has] + column], self._lines.rows(kind)
            found = given - 1
            if (back := given < 0).any():
                found[back] = defined.searchsorted(corner_rows[has][back]) + given[back]
            wrong = (found < 0) | (found >= len(defined))
            if column == 0 and wrong.any():
                how = f"this line uses vertex {given[wrong][0]}, but there are {len(defined)}"
                raise self._draft.damaged(how, int(corner_rows[wrong][0]) + 1)
            if len(defined) and len(lacking := corner_rows[has][wrong & (given != 0)]):
                self._draft.warn(f"its line {lacking[0] + 1} uses a {name} that is not there")
            corners[has, column] = np.where(wrong, -1, found)
        return corners, counts, rows

    def _smooth(self, corners: Array, triangles: Array, counts: Array, rows: Array) -> None:
        """Gives a normal to the corners that have none: smooth within each `s` group."""
        numbers = {"off": 0, "0": 0, "": 0}
        changes = [(-1, 0)]
        for row, name in self._lines.rests("s"):
            changes.append((row, numbers.setdefault(name.lower(), len(numbers))))
        groups = _in_force(changes, rows)
        lacking = corners[:, 2] < 0
        if lacking.all() and not groups.any():
            return
        # A flat face is a group of its own.
        groups = np.where(groups > 0, groups, len(numbers) + np.arange(len(rows)))
        first, shared = _distinct(corners[:, 0], groups.repeat(counts))
        normals = vertex_normals(self.vertices[corners[first, 0]], shared[triangles])
        corners[lacking, 2] = len(self._normals) + shared[lacking]
        self._normals = np.concatenate([self._normals, normals, [(0, 0, 0)]])


def _distinct(*columns: Array) -> tuple[Array, Array]:
    """One row number for each different row, and which of those each row equals."""
    keys = columns[0]
    for column in columns[1:]:
        size = int(column.max()) + 1
        if int(keys.max()) * size >= 2**62:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * size + column
    different, numbers = np.unique(keys, return_inverse=True)
    first = np.empty(len(different), np.int64)
    first[numbers] = np.arange(len(numbers))
    return first, numbers
