"""How the closed parts of an imported mesh lie to one another. A face's `kind` is its part."""

from xpy.bsp.kernels.layout import CROSSES, TOUCHES
from xpy.bsp.kernels.piercing import pierce, sound
from xpy.bsp.kernels.records import Record, append, entry, helper, solid_at, work_at
from xpy.bsp.kernels.surface import gather
from xpy.bsp.kernels.vectors import SAME, height, least, minus, most, padded


@helper
def contact(s: Record, face: Record, t: Record, other: Record, slack: float) -> int:
    """0, or whether an edge of a face of s TOUCHES or CROSSES a face of t."""
    found, last = 0, s.points[face.start + face.count - 1]
    for i in range(face.start, face.start + face.count):
        point = s.points[i]
        one, two = height(other.plane, last), height(other.plane, point)
        low, high = least(one, two), most(one, two)
        if low <= slack and high >= -slack and high - low > slack:
            margin = pierce(t.points, other, last, minus(point, last), slack)[1]
            if margin > slack and low < -slack and high > slack:
                return CROSSES
            if margin >= -slack:
                found = TOUCHES
        last = point
    return found


@entry
def find_contacts(solid: int, work: int, largest: int, slack: float) -> None:
    """Lists in `w.pairs` two parts and their contact, with repeats."""
    s, w = solid_at(solid), work_at(work)
    w.pairs.used = w.numbers.used = 0
    for i in range(s.faces.used):
        face = s.faces[i]
        if face.kind < 0 or face.kind == largest:
            continue
        w.found.used = 0
        box = padded(face.box, slack)
        gather(s, w, box, SAME, box)
        for k in range(w.found.used):
            other = s.faces[w.found[k]]
            if other.kind == largest or other.kind > face.kind:
                how = contact(s, face, s, other, slack) | contact(s, other, s, face, slack)
                if how:
                    append(w.pairs, face.kind)
                    append(w.pairs, other.kind)
                    append(w.pairs, how)


@entry
def find_windings(solid: int, work: int, slack: float) -> None:
    """Lists in `w.pairs` one of `w.points`, a part, and 1 or -1 for each face on the way out."""
    s, w = solid_at(solid), work_at(work)
    w.pairs.used = w.numbers.used = 0
    for i in range(w.points.used):
        sound(s, w, w.points[i], slack)
        for k in range(w.hits.used):
            hit = w.hits[k]
            if hit.margin:
                append(w.pairs, i)
                append(w.pairs, s.faces[hit.face].kind)
                append(w.pairs, int(hit.margin))
