"""Reads Acclaim motion files."""

from array import array
from contextlib import suppress

import numpy as np

from xpy.geometry.arrays import Array
from xpy.motion.formats.asf_reader import Acclaim
from xpy.motion.formats.text import LARGEST, Source, is_number, quoted, uncommented
from xpy.motion.motion import Motion
from xpy.motion.quaternions import rotate
from xpy.motion.skeleton import SLIDES, TURNS

# AMC seldom gives a rate. This is that of the CMU library, where most of the files come from.
USUAL_RATE = 120.0
_SKIMMED = 2000


def read_amc(source: Source, acclaim: Acclaim) -> Motion:
    reader = _Reader(source, acclaim)
    rows = reader.read()
    values = to_channels(acclaim, rows, reader.in_radians)
    return Motion(acclaim.skeleton, reader.rate, values, source.warnings)


def to_channels(acclaim: Acclaim, rows: Array, in_radians: bool) -> Array:
    """From the columns of the AMC file to those of the skeleton."""
    skeleton, start = acclaim.skeleton, 0
    values = np.empty((len(rows), len(skeleton.limits)))
    for joint, dofs in enumerate(acclaim.dofs):
        series = dict(zip(dofs, rows[:, start : start + len(dofs)].T, strict=True))
        start += len(dofs)
        if in_radians:
            series |= {name: np.degrees(series[name]) for name in dofs if name in TURNS}
        if set(dofs) & set(SLIDES):
            slides = np.column_stack([series.get(name, np.zeros(len(rows))) for name in SLIDES])
            path = skeleton.offsets[joint] + rotate(skeleton.axes[joint], slides)
            series |= zip(SLIDES, path.T, strict=True)
        for column, name in enumerate(skeleton.channels[joint], skeleton.columns(joint).start):
            values[:, column] = series[name]
    return values


class _Reader:
    def __init__(self, source: Source, acclaim: Acclaim) -> None:
        self.source, self.names, self.dofs = source, acclaim.skeleton.names, acclaim.dofs
        self.rate, self.in_radians = USUAL_RATE, acclaim.in_radians
        self.index = {name.lower(): index for index, name in enumerate(self.names)}
        self.index |= {name: index for index, name in enumerate(self.names)}
        self.moving = [index for index, dofs in enumerate(self.dofs) if dofs]
        self.numbers, self.frames = array("d"), 0
        self.bones: dict[int, list[float]] = {}
        # The frame in hand: its number, and the line where it began.
        self.label, self.began = 0, 0

    def read(self) -> Array:
        lines = self.source.text().rstrip().split("\n")
        line = 0
        while line < len(lines):
            text, line = lines[line], line + 1
            if not (words := (uncommented(text) if "#" in text else text).split()):
                continue
            if len(words) == 1 and words[0].isdecimal() and len(words[0]) < 16:
                began = self.began
                self.begin(int(words[0]), line)
                if self.frames == 1:
                    line = self.skim(lines, line - began)
            elif words[0][0] == ":":
                self.keyword(words, line)
            elif line == len(lines) and self.frames and self.is_cut(words):
                break
            else:
                self.bone(words, line)
        if not self.began:
            raise self.source.fault("it has no frames", len(lines))
        if self.frames and self.missing():
            self.source.warn("the last frame is cut short, and was left out", self.began)
        else:
            self.finish()
        return np.array(self.numbers).reshape(self.frames, sum(map(len, self.dofs)))

    def skim(self, lines: list[str], height: int) -> int:
        """Takes in bulk the frames that are laid out just like the first, as nearly all are.

        Gives the line, with a frame's number, after which they must be read one by one.
        """
        model = [text.split() for text in lines[self.began - 1 - height : self.began - 1]]
        is_plain = all(words and (len(words) > 1) == bool(at) for at, words in enumerate(model))
        if not is_plain or not all(words[0] in self.index for words in model[1:]):
            return self.began
        order = sorted(range(1, height), key=lambda at: self.index[model[at][0]])
        while count := min(_SKIMMED, (len(lines) - self.began) // height):
            # The next frame's number is included, to show that the last of these is whole.
            block = lines[self.began - 1 : self.began + count * height]
            labels = [str(self.label + step) for step in range(count + 1)]
            if [text.strip() for text in block[::height]] != labels:
                break
            parts = [self.column(block[at::height], model[at][0]) for at in order]
            if not parts or any(part is None for part in parts):
                break
            self.numbers.frombytes(
                np.hstack([part for part in parts if part is not None]).tobytes()
            )
            self.frames, self.label = self.frames + count, self.label + count
            self.began += count * height
        return self.began

    def column(self, texts: list[str], name: str) -> Array | None:
        """One bone's numbers from its line of each frame, unless anything is odd."""
        wanted = len(self.dofs[self.index[name]])
        words = "\n".join(texts).split()
        if len(words) != len(texts) * (wanted + 1) or set(words[:: wanted + 1]) != {name}:
            return None
        del words[:: wanted + 1]
        with suppress(ValueError):
            numbers = np.array(words, float).reshape(len(texts), wanted)
            if (abs(numbers) <= LARGEST).all() and "_" not in "".join(words):
                return numbers
        return None

    def keyword(self, words: list[str], line: int) -> None:
        key = words[0].lower()
        if key in (":degrees", ":radians"):
            self.in_radians = key == ":radians"
        elif key == ":samples-per-second":
            (self.rate,) = self.source.numbers(words[1:], 1, words[0], line)
            if not self.rate > 1e-9:
                raise self.source.fault("the rate must be more than 0", line)

    def begin(self, label: int, line: int) -> None:
        if self.began:
            self.finish()
            if label != self.label + 1:
                self.source.warn(f"frame {label} follows frame {self.label}", line)
        self.label, self.began = label, line

    def bone(self, words: list[str], line: int) -> None:
        name = words[0]
        if not self.began:
            raise self.source.fault(f"expected a frame's number, but found {quoted(name)}", line)
        if (index := self.index.get(name, self.index.get(name.lower()))) is None:
            cause = f"the skeleton has no bone {quoted(name)}; is it the right ASF file?"
            raise self.source.fault(cause, line)
        if index in self.bones:
            raise self.source.fault(f"{quoted(name)} comes twice in frame {self.label}", line)
        self.bones[index] = self.source.numbers(words[1:], len(self.dofs[index]), name, line)

    def is_cut(self, words: list[str]) -> bool:
        index = self.index.get(words[0])
        if index is None:
            return len(words) == 1 and bool(self.missing())
        wanted = len(self.dofs[index]) + 1
        is_broken = not is_number(words[-1]) and words[-1][-1] in "+-.eE"
        return index not in self.bones and len(words) - is_broken < wanted

    def missing(self) -> list[int]:
        return [index for index in self.moving if index not in self.bones]

    def finish(self) -> None:
        if missing := self.missing():
            cause = f"frame {self.label} has no line for {quoted(self.names[missing[0]])}"
            raise self.source.fault(cause, self.began)
        for index in self.moving:
            self.numbers.extend(self.bones[index])
        self.frames += 1
        self.source.check_size(self.frames, len(self.names))
        self.bones = {}
