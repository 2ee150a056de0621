"""Cuts polygons into triangles, and lines into segments."""

import numpy as np

from xpy.assets.models.draft import Draft
from xpy.geometry.arrays import Array

MAX_CONCAVE_CORNERS = 4000


def runs(starts: Array, counts: Array, step: int = 1) -> Array:
    """`counts[i]` numbers from each `starts[i]` on, end to end."""
    before = counts.cumsum() - counts
    return np.asarray((starts - before * step).repeat(counts) + np.arange(counts.sum()) * step)


def segments(counts: Array) -> Array:
    """Pairs of corner numbers, for lines of `counts` corners that lie end to end."""
    first = runs(counts.cumsum() - counts, np.maximum(counts - 1, 0))
    return np.column_stack([first, first + 1])


def triangulate(
    vertices: Array, corners: Array, counts: Array, draft: Draft
) -> tuple[Array, Array]:
    """Triangles of corner numbers, and the polygon that each came from.

    `corners` holds the polygons' vertex numbers end to end, and `counts` how many each has.
    """
    starts, sizes = counts.cumsum() - counts, np.maximum(counts - 2, 0)
    draft.count("faces", int(sizes.sum()))
    owners = np.arange(len(counts)).repeat(sizes)
    second = runs(starts + 1, sizes)
    triangles = np.column_stack([starts[owners], second, second + 1])
    if not len(fanned := np.flatnonzero(counts[owners] > 3)):
        return triangles, owners

    # A fan is right unless one of its triangles faces against the polygon as a whole.
    a, b, c = (vertices[corners[column]] for column in triangles[fanned].T)
    across = np.cross(b - a, c - a)
    normals = np.stack([np.bincount(owners[fanned], x, len(counts)) for x in across.T], 1)
    backward = np.einsum("ti,ti->t", across, normals[owners[fanned]]) < 0
    concave = np.flatnonzero(np.bincount(owners[fanned[backward]]))
    firsts = sizes.cumsum() - sizes

    quads = concave[counts[concave] == 4]
    triangles[firsts[quads]] = starts[quads, None] + (1, 2, 3)
    triangles[firsts[quads] + 1] = starts[quads, None] + (1, 3, 0)
    for polygon in concave[counts[concave] > 4]:
        start, count, first = starts[polygon], counts[polygon], firsts[polygon]
        if count > MAX_CONCAVE_CORNERS:
            raise draft.error(
                f"one of its faces has more than the limit of {MAX_CONCAVE_CORNERS:,} corners; "
                "export it again with faces triangulated"
            )
        axis = abs(normals[polygon]).argmax()
        points = vertices[corners[start : start + count]]
        xs, ys = points[:, axis - 2], points[:, axis - 1] * np.sign(normals[polygon, axis])
        triangles[first : first + count - 2] = start + np.array(_ears(xs.tolist(), ys.tolist()))
    return triangles, owners


def _ears(xs: list[float], ys: list[float]) -> list[tuple[int, int, int]]:
    """Clips the ears off an anticlockwise polygon."""

    def turn(a: int, b: int, c: int) -> float:
        return (xs[b] - xs[a]) * (ys[c] - ys[a]) - (ys[b] - ys[a]) * (xs[c] - xs[a])

    def is_ear(a: int, b: int, c: int) -> bool:
        # A hole is joined to the outline by an edge that runs both ways, so corners can repeat.
        own = (xs[a], ys[a]), (xs[b], ys[b]), (xs[c], ys[c])
        if (area := turn(a, b, c)) <= 0:
            return area == 0 and len(set(own)) < 3
        left, _, right = sorted((xs[a], xs[b], xs[c]))
        low, _, high = sorted((ys[a], ys[b], ys[c]))
        return not any(
            min(turn(a, b, p), turn(b, c, p), turn(c, a, p)) >= 0 and (xs[p], ys[p]) not in own
            for p in dents
            if left <= xs[p] <= right and low <= ys[p] <= high
        )

    ring = list(range(len(xs)))
    dents = {i for i in ring if turn(i - 1, i, (i + 1) % len(ring)) <= 0}
    triangles, place, misses = [], 0, 0
    # An outline that crosses itself runs out of ears or of tries, and the rest is fanned.
    for _ in range(20 * len(ring)):
        if len(ring) == 3 or misses > len(ring):
            break
        place %= len(ring)
        before, a, b, c, after = (ring[(place + i) % len(ring)] for i in range(-2, 3))
        if not is_ear(a, b, c):
            place, misses = place + 1, misses + 1
            continue
        triangles.append((a, b, c))
        del ring[place]
        dents.discard(b)
        dents -= {q for p, q, r in ((before, a, c), (a, c, after)) if turn(p, q, r) > 0}
        place, misses = place - 1, 0
    return triangles + [(ring[0], ring[i], ring[i + 1]) for i in range(1, len(ring) - 1)]
