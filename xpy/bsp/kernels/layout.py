"""The records that Python and the kernels share."""

from typing import Any

import numpy as np

# A node's entity and fill, where its subtree has no solid cell, or several kinds.
NOBODY, MIXED = -(2**31), 1 - 2**31
# A face's flags: it has no inside; it is new since the last stitching; its plane came from the
# other operand of a merge; other faces have corners along its edges.
SHEET, FRAYED, FOREIGN, STITCHED = 1, 2, 4, 8
# A tile's flags.
CHANGED, UNSTITCHED = 1, 2
SUBTRACT, ADD, INTERSECT, TOGGLE, SECTION = range(5)
# What becomes of a piece of a face. The last three note the other operand's entity and fill.
DROP, KEEP, CAP, FLIP, INSIDE = range(5)
# What a collision gives in place of its only pair. With SHEETS, those are still to be tested.
NO_PAIR, SEVERAL, SHEETS = range(-(2**63), 3 - 2**63)
TOUCHES, CROSSES = 1, 2

ROUNDING = 16 * 2.0**-52
"""How far rounding may move a point, as a fraction of the largest coordinate."""
SNAP = 5e-10
"""Planes closer than this fraction of the smaller operand's size are one plane."""
FARTHEST = 1e12
MOST_CORNERS = 64
ASKEW = (0.2673, 0.5345, 0.7918)
"""A direction that no model favours."""


def _record(numbers: str = "", **floats: int) -> np.dtype[Any]:
    wide = [(name, "f8", (size,) if size > 1 else ()) for name, size in floats.items()]
    return np.dtype([*wide, *((name, "i4") for name in numbers.split())], align=True)


POOL = np.dtype([(name, "i8") for name in ("address", "capacity", "used", "wanted")])

ITEMS: dict[str, np.dtype[Any]] = {
    "number": np.dtype("i8"),
    "point": np.dtype(("f8", (3,))),
    # A plane is (normal, offset), and a box is (low, high). Children are adjacent, the back one
    # first; a leaf's child is 0. The box bounds the solid cells below. A cell's fill is the look
    # that it shows when cut. `built` is the size that the subtree had when it was last built.
    # What a ray reads is together, to spare the cache.
    "node": np.dtype(
        _record("child entity", plane=4).descr + _record("parent fill size built", box=6).descr
    ),
    # A convex polygon: `count` points from `start`, or none if the record is free.
    "face": _record("start count look fill entity flags next bucket kind", plane=4, box=6),
    # A node of the hierarchy of boxes over the faces. `count` is in triangles.
    "bucket": _record("child parent first count free tile", box=6),
    # `churn` counts the triangles that were sorted into new buckets since the tile was built.
    "tile": _record("bucket changed churn"),
    "shard": _record("face start count", box=6),
    "vertex": _record(at=3, height=1),
    "step": _record("node other start count first number top mark depth", near=1, far=1),
    "graft": _record("target root"),
    "hit": _record("face", fraction=1, margin=1),
    "centre": _record("face", at=3),
    "triangle": _record("look entity face flags", a=3, b=3, c=3, normal=3),
    "painted": _record(at=3, normal=3, uv=2, color=4),
    # Nine channels: normal, uv and colour. `slopes` has them for each axis in turn. Only a fill
    # has a density, in widths of its texture for each unit of length.
    "look": np.dtype(
        [
            ("origin", "f8", (3,)),
            ("value", "f4", (9,)),
            ("slopes", "f4", (27,)),
            ("density", "f8"),
            ("material", "i8"),
        ]
    ),
    "source": _record("look fill entity flags part patch", plane=4),
}

POOLS = {
    "solid": {
        "nodes": "node",
        "faces": "face",
        "points": "point",
        "buckets": "bucket",
        "tiles": "tile",
        # For each number of corners, the first free run of that many points.
        "gaps": "number",
    },
    "work": {
        "steps": "step",
        "points": "point",
        "pieces": "face",
        "shards": "shard",
        "vertices": "vertex",
        "links": "number",
        "sprouts": "node",
        "grafts": "graft",
        "hits": "hit",
        "centres": "centre",
        "triangles": "triangle",
        "sources": "source",
        "painted": "painted",
        "table": "look",
        **dict.fromkeys(("found", "hidden", "pairs", "numbers"), "number"),
        **dict.fromkeys(("corners", "mates", "looks"), "number"),
    },
}

_OWN = {
    "solid": _record("free_node free_face free_bucket sheets is_mixed", grain=1),
    # Planes are parallel if their normals differ by no more than `tilt`.
    # A merge is dropped unless it changes a piece wider than `sliver`, and so sets it to -1.
    "work": np.dtype(
        _record(matrix=16, struck=8, rounding=1, snap=1, tilt=1, sliver=1).descr
        + [(name, "i8") for name in ("array_type", "double_type")]
    ),
}
HEADS = {
    name: np.dtype(
        [(pool, POOL) for pool in POOLS[name]] + [(key, own[key]) for key in own.names or ()],
        align=True,
    )
    for name, own in _OWN.items()
}


class Full(Exception):
    """A pool is too small. The kernel changed no solid, and can be run again with more room."""
