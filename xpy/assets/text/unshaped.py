"""Hebrew and Arabic where Pillow cannot shape text, because the FriBiDi library is missing."""

import unicodedata
from collections.abc import Callable
from functools import cache

_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_LAM, _TATWEEL = "\u0644", "\u0640"


def as_seen(clusters: list[str], has: Callable[[str], bool]) -> str:
    """Right-to-left letters, each with its marks, joined up and listed from the left."""
    forms = _forms()
    units: list[tuple[str, str]] = []
    for cluster in clusters:
        if units and units[-1][0] == _LAM and (_LAM + cluster[0], "isolated") in forms:
            units[-1] = _LAM + cluster[0], units[-1][1] + cluster[1:]
        else:
            units.append((cluster[0], cluster[1:]))

    def joins(place: int) -> bool:
        """Whether the letter there joins the next."""
        if not 0 <= place < len(units) - 1:
            return False
        (letter, marks), (following, _) = units[place : place + 2]
        reaches = letter == _TATWEEL or (letter, "initial") in forms
        accepts = following == _TATWEEL or (following, "final") in forms
        return reaches and accepts and "\u200c" not in marks

    seen = []
    for place, (letter, marks) in enumerate(units):
        form = (("isolated", "initial"), ("final", "medial"))[joins(place - 1)][joins(place)]
        joined = forms.get((letter, form))
        marks = "".join(filter(unicodedata.combining, marks))
        seen.append(marks + (joined if joined and has(joined) else letter[::-1]))
    return "".join(reversed(seen)).translate(_MIRRORED)


@cache
def _forms() -> dict[tuple[str, str], str]:
    """Unicode's ready-joined Arabic letters, by their plain letters and their place in a word."""
    forms = {}
    for code in (*range(0xFB50, 0xFC00), *range(0xFE80, 0xFEFD)):
        if parts := unicodedata.decomposition(chr(code)).split():
            forms["".join(chr(int(part, 16)) for part in parts[1:]), parts[0][1:-1]] = chr(code)
    return forms
