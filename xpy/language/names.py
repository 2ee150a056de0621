"""How names are compared, shown and guessed at."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice

# Guessing is slow, and a scene may have very many names.
_MOST_CANDIDATES = 2000


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Names are the same when they differ only in case, underscores or how accents are stored."""
    return unicodedata.normalize("NFKC", name).casefold().replace("_", "")


def camel_case(python_name: str) -> str:
    """`start_pos` and `UserTrigger` as scenefiles spell them: `startPos` and `userTrigger`."""
    first, *rest = python_name.strip("_").split("_")
    capitals = len(first) - len(first.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    lowered = capitals - 1 if 1 < capitals < len(first) else max(capitals, 1)
    return first[:lowered].lower() + first[lowered:] + "".join(w[:1].upper() + w[1:] for w in rest)


def closest(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` is most likely a slip for."""
    wanted = fold(name[:100])
    folded = {fold(choice): choice for choice in choices}
    candidates: Iterable[str] = folded
    if len(folded) > _MOST_CANDIDATES:
        alike = (c for c in folded if c[:3] == wanted[:3] and c[-2:] == wanted[-2:])
        near = (c for c in folded if c[:3] == wanted[:3] or c[-3:] == wanted[-3:])
        candidates = [*islice(alike, _MOST_CANDIDATES // 2), *islice(near, _MOST_CANDIDATES // 2)]
    swapped = [c for c in candidates if len(c) == len(wanted) and sorted(c) == sorted(wanted)]
    found = get_close_matches(wanted, swapped, 1, 0.5) or get_close_matches(
        wanted, candidates, 1, 0.65
    )
    return folded[found[0]] if found else None


def suggest(name: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A sentence that names the closest choice, else `otherwise` with the choices in its {}."""
    choices = list(choices)
    if guess := closest(name, choices):
        return f'Did you mean "{guess}"?'
    return otherwise.format(listing(choices)) if choices else ""


def listing(words: Iterable[str], last: str = "and", most: int = 24) -> str:
    items = list(words)
    if len(items) > most:
        items[most:] = [f"{len(items) - most} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)
