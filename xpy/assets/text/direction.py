"""Which way each character runs: Unicode's bidirectional algorithm, without its embeddings.

Pillow orders text within one font. Runs in different fonts have to be ordered here.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import TypeVar

T = TypeVar("T")

# A letter for each class lets the rules be regular expressions. Any other class is neutral: "o".
_LETTERS = {
    "L": "L",
    "R": "R",
    "AL": "A",
    "EN": "e",
    "AN": "a",
    "ES": "+",
    "ET": "%",
    "CS": ",",
    "NSM": "m",
    "BN": "m",
}
_BRACKETS = {")": "(", "]": "[", "}": "{"}


def runs_leftward(paragraph: str) -> bool:
    """Whether its first letter is of a right-to-left script."""
    classes = (unicodedata.bidirectional(character) for character in paragraph)
    return next((kind != "L" for kind in classes if kind in ("L", "R", "AL")), False)


def levels(line: str, leftward: bool) -> list[int]:
    """Odd for each character that runs right to left; higher for one nested in the other way."""
    kinds = "".join(_LETTERS.get(unicodedata.bidirectional(c), "o") for c in line)
    if not leftward and not re.search("[RAa]", kinds):
        return [0] * len(line)
    base = "R" if leftward else "L"
    kinds = re.sub("([^m])m+", lambda run: run[1] * len(run[0]), base + kinds)
    kinds = re.sub("A[^LR]*", lambda run: run[0].replace("e", "a"), kinds).replace("A", "R")
    kinds = re.sub("(?<=a),(?=a)", "a", re.sub("(?<=e)[+,](?=e)", "e", kinds))
    kinds = re.sub("%*e[e%]*", lambda run: "e" * len(run[0]), kinds)
    kinds = re.sub("L[^R]*", lambda run: run[0].replace("e", "L"), re.sub("[+%,]", "o", kinds))
    ways = _with_brackets(f" {line}", list(re.sub("[ea]", "R", kinds)), base)
    ways = re.sub("(?<=([LR]))o+(?=\\1)", lambda run: run[1] * len(run[0]), ways + base)
    return [
        2 if kind in "ea" else {"L": 2 * leftward, "R": 1, "o": int(leftward)}[way]
        for kind, way in zip(kinds[1:], ways[1:-1], strict=True)
    ]


def _with_brackets(line: str, ways: list[str], base: str) -> str:
    """Gives both brackets of a pair the same direction."""
    opened: list[int] = []
    pairs = []
    for place, character in enumerate(line):
        if character in _BRACKETS.values():
            opened.append(place)
        elif opened and _BRACKETS.get(character) == line[opened[-1]]:
            pairs.append((opened.pop(), place))
    for start, end in sorted(pairs):
        if inside := set(ways[start:end]) - {"o"}:
            before = next(way for way in reversed(ways[:start]) if way != "o")
            ways[start] = ways[end] = base if base in inside else before
    return "".join(ways)


def left_to_right(runs: Sequence[tuple[int, T]]) -> list[T]:
    """Puts (level, run) pairs in the order in which they are seen."""
    for least in (2, 1):
        groups = [(turn, list(g)) for turn, g in groupby(runs, lambda run: run[0] >= least)]  # noqa: B023
        runs = [run for turn, group in groups for run in (group[::-1] if turn else group)]
    return [run for _, run in runs]
