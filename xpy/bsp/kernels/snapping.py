"""Makes the second operand's planes those of the first, where they all but match.

Otherwise rounding would leave a film across a flush cut.
"""

from xpy.bsp.kernels.layout import ASKEW, FOREIGN
from xpy.bsp.kernels.polygons import box_of
from xpy.bsp.kernels.records import Record, append, helper
from xpy.bsp.kernels.surface import gather
from xpy.bsp.kernels.vectors import (
    HUGE,
    SAME,
    ZERO,
    Affine,
    Box,
    Plane,
    Vector,
    centre,
    common,
    dot,
    extent,
    facing,
    height,
    inverse_of,
    least,
    length,
    meeting,
    minus,
    most,
    moved,
    moved_box,
    normal,
    padded,
    plus,
    radius,
    same,
    signed,
    stretch,
    through,
    times,
)

_TILT = 1e-5
# Keeps a corner from sliding far along planes that nearly agree.
_DAMPING = 1e-4


@helper
def _slot(plane: Plane, shift: float, slots: int) -> int:
    return int(least(most(abs(dot(normal(plane), ASKEW)) + shift, 0.0), 0.999) * slots)


@helper
def _index(a: Record, w: Record) -> None:
    """Makes `w.numbers` a hash table of the planes of `w.found`: heads, then (face, next) pairs."""
    table, slots = w.numbers, w.found.used
    table.used = 0
    for _ in range(slots):
        append(table, -1)
    for i in range(slots):
        plane = a.faces[w.found[i]].plane
        slot = _slot(plane, 0.0, slots)
        link = table[slot]
        while link >= 0 and not same(a.faces[table[link]].plane, plane):
            link = table[link + 1]
        if link < 0:
            append(table, w.found[i])
            append(table, table[slot])
            table[slot] = table.used - 2


@helper
def _snapped(a: Record, w: Record, plane: Plane, box: Box, grain: float) -> tuple[Plane, float]:
    """The plane to use, and how far that is from the one given."""
    best, closest, slots = plane, HUGE, w.found.used
    for slot in range(_slot(plane, -_TILT, slots), _slot(plane, _TILT, slots) + 1):
        link = w.numbers[slot]
        while link >= 0:
            face, link = a.faces[w.numbers[link]], w.numbers[link + 1]
            cosine = facing(face.plane, plane)
            if abs(cosine) < 1 - _TILT * _TILT:
                continue
            difference = meeting(face.plane, plane)
            gap = abs(height(difference, centre(box))) + radius(box, difference)
            if gap < closest and gap <= w.snap + (0.0 if face.flags & FOREIGN else grain):
                best, closest = signed(face.plane, 1.0 if cosine > 0 else -1.0), gap
    return best, closest if closest < HUGE else 0.0


@helper
def _reseated(b: Record, placed: Record, w: Record, inverse: Affine, point: Vector) -> Vector:
    """Where a corner is, now that the planes which met there have moved."""
    origin, slack, base = moved(inverse, point), 32 * w.rounding * stretch(inverse), w.found.used
    box = padded(origin + origin, slack)
    gather(b, w, box, SAME, box)
    for _ in range(4):
        x, y, z, pull = (_DAMPING, 0.0, 0.0), (0.0, _DAMPING, 0.0), (0.0, 0.0, _DAMPING), ZERO
        for i in range(base, w.found.used):
            if abs(height(b.faces[w.found[i]].plane, origin)) <= slack:
                plane = placed.faces[w.found[i]].plane
                n = normal(plane)
                x, y, z = plus(x, times(n, n[0])), plus(y, times(n, n[1])), plus(z, times(n, n[2]))
                pull = plus(pull, times(n, height(plane, point)))
        solver = inverse_of((through(ZERO, x), through(ZERO, y), through(ZERO, z)))
        point = minus(point, moved(solver, pull))
    w.found.used = base
    return point


@helper
def snap(a: Record, b: Record, placed: Record, w: Record, inverse: Affine, grain: float) -> None:
    """Snaps b's placed copy to the faces in `w.found`. `grain` is more slack for imported ones."""
    if not w.found.used:
        return
    _index(a, w)
    box = common(moved_box(inverse_of(inverse), b.buckets[0].box), a.buckets[0].box)
    box, worst = padded(box, 0.01 * length(extent(box))), 0.0
    for i in range(placed.nodes.used):
        node = placed.nodes[i]
        if node.child:
            node.plane = _snapped(a, w, node.plane, box, grain)[0]
    for i in range(placed.faces.used):
        face = placed.faces[i]
        if face.count:
            face.plane, gap = _snapped(a, w, face.plane, box, grain)
            worst = most(worst, gap)
    w.numbers.used = 0
    for i in range(placed.faces.used if worst > w.rounding / 4 else 0):
        face = placed.faces[i]
        for k in range(face.start, face.start + face.count):
            placed.points[k] = _reseated(b, placed, w, inverse, placed.points[k])
        face.box = box_of(placed.points, face.start, face.count)
