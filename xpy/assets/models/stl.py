"""STL, in text or binary: bare triangles, shaded flat."""

import re

import numpy as np

from xpy.assets.models.draft import Draft
from xpy.assets.models.lines import Lines, plain_text
from xpy.assets.models.polygons import triangulate
from xpy.assets.models.surface import Surface, rgba
from xpy.geometry.arrays import Array
from xpy.geometry.colors import to_linear

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("color", "<u2")])


def read(data: bytes, draft: Draft) -> None:
    count = int.from_bytes(data[80:_HEADER], "little")
    spare = len(data) - _HEADER - count * _FACET.itemsize
    # Binary files may begin with "solid" too, so the words after it decide.
    words = data[:4096].replace(b"\0", b"")
    if spare != 0 and re.search(rb"(?is)facet\s.*vertex|\bendsolid", words):
        _read_text(data, draft)
    elif spare >= 0:
        # Programs that write as they go leave the count at zero.
        _read_binary(data, count or spare // _FACET.itemsize, draft)
    elif b"\0" in data:
        raise draft.cut_short()
    elif b"solid" in words.lower():
        raise draft.cut_short(len(data.rstrip().splitlines()))
    else:
        raise draft.error("it is not an STL file; export it again")


def _read_binary(data: bytes, count: int, draft: Draft) -> None:
    draft.count("faces", count)
    draft.count("vertices", 3 * count)
    facets = np.frombuffer(data, _FACET, count, _HEADER)
    triangles = np.arange(3 * count, dtype=np.int32).reshape(-1, 3)
    colors = _colors(data[:80], facets["color"])
    draft.surfaces.append(Surface(facets["corners"].reshape(-1, 3), triangles, colors=colors))


def _colors(header: bytes, packed: Array) -> Array | None:
    """Five bits a channel, in Materialise's way if the header says so, or else in VisCAM's."""
    _, magics, rest = header.partition(b"COLOR=")
    own = (packed < 0x8000) if magics else (packed >= 0x8000)
    if not packed.any() or not own.any():
        return None
    channels = (packed[:, None] >> np.array((0, 5, 10) if magics else (10, 5, 0)) & 31) / 31
    overall = np.frombuffer(rest[:3].ljust(3, b"\xff"), np.uint8) / 255
    return rgba(to_linear(np.where(own[:, None], channels, overall))).repeat(3, 0)


def _read_text(data: bytes, draft: Draft) -> None:
    lines = Lines(plain_text(data, draft), draft)
    rows, ends = lines.rows("vertex"), lines.rows("endfacet")
    if len(rows) and not (len(ends) and ends[-1] > rows[-1]):
        raise draft.cut_short(lines.last)
    draft.count("vertices", len(rows))
    counts = np.diff(rows.searchsorted(ends), prepend=0)
    if len(short := ends[counts < 3]):
        raise draft.damaged("a facet has fewer than three corners", int(short[0]) + 1)
    if len(rows) and not (lines.rows("endsolid") > ends[-1]).any():
        draft.warn('it does not finish with "endsolid", so part of it may be missing')
    vertices = lines.table("vertex", 3, 3)
    triangles, _ = triangulate(vertices, np.arange(len(vertices)), counts, draft)
    draft.surfaces.append(Surface(vertices, triangles))
