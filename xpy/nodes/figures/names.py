"""An author's own name map, and the words for a joint that is not there."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from xpy import Checker, fold
from xpy.motion.retarget import ROLES, NameMap, Rig, shared_joints


def read_name_map(path: Path, checker: Checker, rigs: list[Rig]) -> NameMap:
    """Lines of `NAME = MEANING`. `rigs` are the skeletons that are known so far."""
    pairs: dict[str, tuple[str, str]] = {}
    known = [*ROLES, "none", *(name for rig in rigs for name in rig.labels)]
    for line in checker.lines(path, "names") or ():
        name, _, meaning = (part.strip() for part in " ".join(line.words).partition("="))
        if not name or not meaning or "=" in meaning:
            line.error('write a joint\'s name, "=" and what it is, as in "paw.L = leftHand".')
        elif fold(name) in pairs:
            line.error(f'"{name}" is already given a meaning.')
        elif fold(meaning) in map(fold, known):
            pairs[fold(name)] = name, "none" if fold(meaning) == "none" else meaning
            is_known = any(rig.find(name) is not None for rig in rigs)
            # It may belong to a clip that is played later, so this is no error.
            if not is_known and (hint := guess(name, (it for rig in rigs for it in rig.names))):
                checker.warning(f'no joint here is called "{name}". {hint}', "names")
        else:
            hint = guess(meaning, known) or f"The parts are {', '.join(ROLES)}."
            line.error(f'"{meaning}" is no part of the body, and no joint of this figure. {hint}')
    return tuple(pairs.values())


def lacks(rig: Rig, name: str) -> str:
    listed = ", ".join(rig.labels[:24]) + " and more" * (len(rig.labels) > 24)
    hint = guess(name, rig.labels) or f"It has {listed}."
    return f'this figure has no joint called "{name}". {hint}'


def guess(word: str, choices: Iterable[str]) -> str:
    folded = {fold(choice): choice for choice in choices}
    found = get_close_matches(fold(word[:100]), folded, 1)
    return f'Did you mean "{folded[found[0]]}"?' if found else ""


def mismatch(theirs: Rig, ours: Rig, clip: str) -> str | None:
    """Why a clip cannot move a figure, if it cannot."""
    shared = shared_joints(theirs, ours)
    if theirs.body.is_whole == ours.body.is_whole and (shared or theirs.body.is_whole):
        return None
    if len(shared) >= min(2, len(theirs)):
        return None
    if not ours.source and len(ours) <= 2 and theirs.find(ours.names[0]) is not None:
        return (
            f'joints with no "bone" make a skeleton of their own. To hang something from the'
            f' clip\'s, write "joint(bone = {ours.names[0]})"'
        )
    unknown = ours if theirs.body.is_whole else theirs
    whose = "this figure's" if unknown is ours else "its"
    return (
        f'the clip "{clip}" does not fit: {whose} joints ({", ".join(unknown.names[:4])}...) are'
        ' not understood. Say what they are in a file of lines such as "paw.L = leftHand", and give'
        ' that as "names"'
    )
