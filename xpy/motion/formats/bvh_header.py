"""Reads the part of a BVH file that comes before its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from xpy.motion.formats.text import MAX_DEPTH, MAX_JOINTS, Source, is_number, quoted
from xpy.motion.skeleton import Skeleton, fault_in

_WORD = re.compile(r"[{}]|[^\s{}]+")
_NAME = re.compile(r"[^\S\n]*([^\n]*)")
_BRACE = re.compile(r"(?:^|(?<=\s))\{(?=\s|$)|\{(?=\s*$|\s*(?i:offset)\s)")
_FRAMES = re.compile(r"\s*frames\s*:?[^\S\n]*(\S*)", re.IGNORECASE)
_FRAME_TIME = re.compile(r"\s*frame\s*time\s*:?[^\S\n]*(\S*)[^\S\n]*", re.IGNORECASE)
_KEYWORDS = {"{", "}", "offset", "channels", "joint", "root", "end", "motion"}


class Header(NamedTuple):
    skeleton: Skeleton
    rate: float
    frames: int
    """As the file claims, on `frames_line`."""
    frames_line: int
    end: int
    """Where the rows begin in the text, which is on `end_line`."""
    end_line: int


@dataclass
class _Joint:
    name: str
    parent: int
    line: int
    is_site: bool = False
    offset: list[float] | None = None
    channels: tuple[str, ...] | None = None
    end: list[float] | None = None


def read_header(source: Source, text: str) -> Header:
    return _Reader(source, text).header()


class _Reader:
    def __init__(self, source: Source, text: str) -> None:
        self.source, self.text = source, text
        self.at, self.line = 0, 1
        self.joints: list[_Joint] = []
        self.open: list[tuple[int, _Joint]] = []

    def header(self) -> Header:
        word = self.word()
        if word.lower() == "hierarchy":
            word = self.word()
        elif word.lower() not in ("root", "joint"):
            raise self.fault(f"a BVH file begins with HIERARCHY, not {quoted(word)}")
        while word.lower() != "motion":
            self.statement(word)
            word = self.word()
        if self.open:
            joint = self.open[-1][1]
            raise self.fault(f'{quoted(joint.name)}, from line {joint.line}, has no closing "}}"')
        if not self.joints:
            raise self.fault("it has no joints")
        frames = self.setting(_FRAMES, "Frames:")
        if frames < 0 or not frames.is_integer():
            raise self.fault(f"Frames: must be a whole number, not {frames:g}")
        frames_line = self.line
        seconds = self.setting(_FRAME_TIME, "Frame Time:")
        if not seconds > 1e-9:
            raise self.fault(f"Frame Time: must be more than 0 seconds, not {seconds:g}")
        skeleton = Skeleton(
            [joint.name for joint in self.joints],
            [joint.parent for joint in self.joints],
            [joint.offset or [0.0] * 3 for joint in self.joints],
            [joint.end or [0.0] * 3 for joint in self.joints],
            [joint.channels or () for joint in self.joints],
        )
        return Header(skeleton, _rate(seconds), int(frames), frames_line, self.at, self.line)

    def statement(self, word: str) -> None:
        keyword, joint = word.lower(), self.open[-1][1] if self.open else None
        if not word:
            raise self.fault("it ends before its MOTION section; it may have been cut short")
        if keyword in ("root", "joint") and not (joint and joint.is_site):
            self.begin(self.name(), is_site=False)
        elif joint is None:
            raise self.fault(f"expected ROOT or MOTION, but found {quoted(word)}")
        elif keyword in ("end", "endsite") and not joint.is_site:
            self.name()
            self.begin("End Site", is_site=True)
        elif keyword == "offset" and joint.offset is None:
            joint.offset = self.source.numbers(list(self.operands()), 3, "OFFSET", self.line)
        elif keyword == "channels" and joint.channels is None and not joint.is_site:
            self.channels(joint)
        elif keyword == "}":
            self.close(joint)
        else:
            raise self.fault(f"{quoted(word)} is out of place in {quoted(joint.name)}")

    def begin(self, name: str, is_site: bool) -> None:
        joint = _Joint(name, self.open[-1][0] if self.open else -1, self.line, is_site)
        if not name:
            raise self.fault("this joint has no name")
        if self.word() != "{":
            raise self.fault(f'expected "{{" after {quoted(name)}')
        if not is_site and len(self.open) >= MAX_DEPTH:
            raise self.fault(f"joints are nested deeper than the limit of {MAX_DEPTH}")
        if not is_site and len(self.joints) >= MAX_JOINTS:
            raise self.fault(f"it has more joints than the limit of {MAX_JOINTS:,}")
        self.open.append((len(self.joints), joint))
        self.joints += [] if is_site else [joint]

    def channels(self, joint: _Joint) -> None:
        number, *names = list(self.operands()) or [""]
        if number != str(len(names)):
            raise self.fault(f"CHANNELS says {quoted(number)}, but lists {len(names)}")
        if self.joints[-1] is not joint:
            raise self.fault("CHANNELS must come before the joints inside")
        joint.channels = tuple(name[:40].capitalize() for name in names)
        if fault := fault_in(joint.channels):
            raise self.fault(f"{quoted(joint.name)} {fault}")

    def close(self, joint: _Joint) -> None:
        if joint.offset is None:
            raise self.source.fault(f"{quoted(joint.name)} has no OFFSET", joint.line)
        self.open.pop()
        if joint.is_site and self.joints[joint.parent].end is not None:
            self.source.warn("only a joint's first End Site is kept", joint.line)
        elif joint.is_site:
            self.joints[joint.parent].end = joint.offset

    def name(self) -> str:
        """The rest of the line, up to any opening brace."""
        rest = _NAME.match(self.text, self.at)
        assert rest
        brace = _BRACE.search(rest[1])
        name = rest[1][: brace.start()] if brace else rest[1]
        self.at = rest.start(1) + len(name)
        return name.strip()

    def operands(self) -> Iterator[str]:
        """The words up to the next keyword, which may be on the same line or a later one."""
        for taken in range(64):
            match = _WORD.search(self.text, self.at)
            if not match or match[0].lower() in _KEYWORDS:
                return
            is_more = is_number(match[0]) or match[0].lower().endswith(("rotation", "position"))
            if taken and not is_more and "\n" in self.text[self.at : match.start()]:
                return
            yield self.word()

    def setting(self, pattern: re.Pattern[str], label: str) -> float:
        match = pattern.match(self.text, self.at)
        if not match:
            found = self.word()
            raise self.fault(
                f'expected "{label}", but {f"found {quoted(found)}" if found else "it ends"}'
            )
        self.advance(match.end())
        return self.source.number(match[1], self.line)

    def word(self) -> str:
        match = _WORD.search(self.text, self.at)
        if not match:
            return ""
        self.advance(match.end())
        return match[0]

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def fault(self, cause: str) -> Exception:
        return self.source.fault(cause, self.line)


def _rate(seconds: float) -> float:
    """0.033333 means 30 a second; taken at its word, it would drift from sound and video."""
    whole = round(1 / seconds)
    return float(whole) if abs(whole * seconds - 1) < 1.1e-4 else 1 / seconds
