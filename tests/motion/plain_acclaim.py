"""A reader of ASF and AMC that shares nothing with xpy's, and is as strict as the common ones.

They expect the layout of CMU's files: fields in one order, every axis XYZ, rotations listed from
X to Z, and six channels on the root alone.
"""

import numpy as np

from motion.figures import turn

_BONE = ["id", "name", "direction", "length", "axis"]


def far_ends(amc):
    """Each bone's name, and its (frames, 3) positions."""
    sections = _sections(amc.with_suffix(".asf"))
    assert list(sections) == [":version", ":name", ":units", ":root", ":bonedata", ":hierarchy"]
    assert [" ".join(line) for line in sections[":root"]] == [
        "order TX TY TZ RX RY RZ", "axis XYZ", "position 0 0 0", "orientation 0 0 0",
    ]  # fmt: skip
    bones, ends = dict(_bones(sections[":bonedata"])), {}
    begin, *families, end = sections[":hierarchy"]
    assert (begin, end) == (["begin"], ["end"])
    for frame in _frames(_sections(amc)[":DEGREES"]):
        root = frame.pop("root")
        placed = {"root": (root[:3], _xyz(root[3:]))}
        for parent, *children in families:
            start, above = placed[parent]
            for name in children:
                vector, axis, dofs = bones[name]
                angles = np.zeros(3)
                angles[dofs] = frame.pop(name) if dofs else []
                rotation = above @ axis @ _xyz(angles) @ axis.T
                placed[name] = start + rotation @ vector, rotation
        assert not frame and len(placed) == len(bones) + 1
        for name, (position, _) in placed.items():
            ends.setdefault(name, []).append(position)
    return {name: np.array(positions) for name, positions in ends.items()}


def _sections(path):
    sections = {}
    for words in map(str.split, path.read_text().splitlines()):
        if words[0].startswith(":"):
            lines = sections[words[0]] = []
        elif not words[0].startswith("#"):
            lines.append(words)
    return sections


def _bones(lines):
    while lines:
        stop = lines.index(["end"])
        (begin, *fields), lines = lines[:stop], lines[stop + 1 :]
        assert begin == ["begin"] and [field[0] for field in fields[:5]] == _BONE
        _, (_, name), (_, *direction), (_, length), (_, *axis, order), *rest = fields
        dofs = [("rx", "ry", "rz").index(dof) for dof in rest[0][1:]] if rest else []
        assert order == "XYZ" and dofs == sorted(set(dofs))
        assert [line[0] for line in rest[:2]] in ([], ["dof", "limits"])
        assert len(rest[1:]) == len(dofs)
        yield name, (np.array(direction, float) * float(length), _xyz(map(float, axis)), dofs)


def _frames(lines):
    frames = []
    for name, *numbers in lines:
        if numbers:
            frames[-1][name] = np.array(numbers, float)
        else:
            frames.append({})
            assert int(name) == len(frames)
    return frames


def _xyz(degrees):
    x, y, z = degrees
    return turn("Z", z) @ turn("Y", y) @ turn("X", x)
