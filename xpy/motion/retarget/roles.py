"""Finds the parts of a human body among joints, whatever program named them."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

SIDES = ("left", "right")

# Each limb from its far end, with the words for each part, the surest first. "Shoulder" is the
# upper arm in some files and the collar bone in others, which only the order can settle.
_LIMBS = (
    {
        "Hand": "wrist hand",
        "LowerArm": "lowerarm forearm lowarm loarm elbow radius",
        "UpperArm": "upperarm uparm humerus shldr arm shoulder",
        "Shoulder": "clavicle collar collarbone shoulder chest",
    },
    {
        "Toes": "toebase toes toe ball forefoot",
        "Foot": "ankle foot",
        "LowerLeg": "lowerleg lowleg loleg shin calf knee tibia leg",
        "UpperLeg": "upperleg upleg thigh femur leg hip",
    },
)
_HEAD = ("head", "nod", "skull")
_FINGERS = {"thumb": 0, "index": 1, "middle": 2, "mid": 2, "ring": 3, "pinky": 4, "little": 4}
_WORDS = {word for limb in _LIMBS for words in limb.values() for word in words.split()}
_WORDS |= {*_HEAD, *_FINGERS}
_NOISE = {"bend", "jnt", "joint", "bone", "proximal", "intermediate", "distal", "finger"}
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

ROLES = (
    *("hips", "spine", "chest", "neck", "head"),
    *(side + part for side in SIDES for limb in _LIMBS for part in reversed(limb)),
)

NameMap: TypeAlias = tuple[tuple[str, str], ...]
"""Pairs of a joint's name and what it means: a role, another joint's name, or "none"."""


class Body(NamedTuple):
    """Joints by number. Whatever a skeleton lacks is left out."""

    roles: dict[str, int]
    spine: list[int]
    """Up to the chest."""
    neck: list[int]
    fingers: dict[tuple[str, int], list[int]]
    keys: list[str | None]
    """What each joint's name comes to, for matching those that have no role."""

    @property
    def is_whole(self) -> bool:
        parts = ("UpperArm", "UpperLeg", "LowerLeg")
        return all(side + part in self.roles for side in SIDES for part in parts)


class _Name(NamedTuple):
    side: str = ""
    word: str = ""
    extras: int = 0
    """How much of the name was passed over."""


def key_of(name: str) -> str:
    """Without a namespace, case or punctuation."""
    return re.sub(r"[\W_]", "", name.rpartition(":")[2].casefold()) or name


def find_body(names: Sequence[str], parents: Sequence[int], name_map: NameMap = ()) -> Body:
    meanings = {key_of(name): meaning for name, meaning in name_map}
    meant = [meanings.get(key_of(name)) for name in names]
    by_key = {key_of(role): role for role in ROLES}
    roles = {by_key[key_of(it)]: n for n, it in enumerate(meant) if it and key_of(it) in by_key}
    keys = [
        None if it == "none" else key_of(it or name) for it, name in zip(meant, names, strict=True)
    ]
    parsed = [
        _Name() if n in roles.values() else _parse(meant[n] or name) for n, name in enumerate(names)
    ]
    lines: list[list[int]] = []
    for joint, parent in enumerate(parents):
        lines.append([*(lines[parent] if parent >= 0 else ()), joint])
    for side in SIDES:
        for limb in _LIMBS:
            _find_limb(side, limb, parsed, lines, roles)
    if (head := _best(parsed, range(len(names)), "", _HEAD)) is not None:
        roles.setdefault("head", head)
    spine, neck = _find_trunk(keys, lines, roles)
    fingers: dict[tuple[str, int], list[int]] = {}
    for joint, (side, word, _) in enumerate(parsed):
        is_palm = "inhand" in (keys[joint] or "")
        if word in _FINGERS and roles.get(f"{side}Hand") in lines[joint] and not is_palm:
            fingers.setdefault((side, _FINGERS[word]), []).append(joint)
    return Body(roles, spine, neck, fingers, keys)


def _parse(name: str) -> _Name:
    if name.startswith("__"):
        # Blender's exporter adds these between a bone and a child that it does not touch.
        return _Name()
    tokens = [token.lower() for token in _TOKEN.findall(name.rpartition(":")[2])]
    marks = [token for token in tokens if token in ("l", "r", *SIDES)]
    side = SIDES[marks[-1][0] == "r"] if marks else ""
    tokens = [token for token in tokens if token not in marks]
    whole = len(tokens)
    while tokens[1:] and tokens[-1] in _NOISE:
        tokens.pop()
    for first in range(len(tokens)):
        word, extras = "".join(tokens[first:]), whole - len(tokens) + first
        if word in _WORDS:
            return _Name(side, word, extras)
        for mark in () if side else (*SIDES, "l", "r"):
            if word.startswith(mark) and word[len(mark) :] in _WORDS:
                return _Name(SIDES[mark[0] == "r"], word[len(mark) :], extras)
    return _Name()


def _best(parsed: list[_Name], among: Sequence[int], side: str, words: Sequence[str]) -> int | None:
    found = [n for n in among if parsed[n].side == side and parsed[n].word in words]
    return min(found, key=lambda n: (words.index(parsed[n].word), parsed[n].extras), default=None)


def _find_limb(
    side: str,
    limb: dict[str, str],
    parsed: list[_Name],
    lines: list[list[int]],
    roles: dict[str, int],
) -> None:
    among: Sequence[int] = range(len(parsed))
    for part, listed in limb.items():
        words = listed.split()
        if part == "Hand" and any(name.word == "radius" for name in parsed):
            # Acclaim's "wrist" is the far half of the forearm.
            words.reverse()
        joint = roles.get(side + part, _best(parsed, among, side, words))
        if joint is not None:
            roles[side + part], among = joint, lines[joint][:-1]


def _find_trunk(
    keys: list[str | None], lines: list[list[int]], roles: dict[str, int]
) -> tuple[list[int], list[int]]:
    """The hips are where the legs meet and the chest is where the arms do, whatever their names."""
    for role, part in (("hips", "Leg"), ("chest", "Arm")):
        tops = (roles.get(f"{side}Upper{part}", roles.get(f"{side}Lower{part}")) for side in SIDES)
        limbs = [set(lines[top]) for top in tops if top is not None]
        if len(limbs) == 2 and limbs[0] & limbs[1]:
            roles.setdefault(role, max(limbs[0] & limbs[1]))
        elif role in keys:
            roles.setdefault(role, keys.index(role))
    below = lines[roles["hips"]] if "hips" in roles else []
    upper = lines[roles["chest"]] if "chest" in roles else []
    spine = [joint for joint in upper if joint not in below]
    head = lines[roles["head"]][:-1] if "head" in roles and upper else []
    neck = [joint for joint in head if joint not in upper and joint not in below]
    for role, chain in (("spine", spine), ("neck", neck)):
        if chain:
            roles.setdefault(role, chain[0])
    return spine, neck
