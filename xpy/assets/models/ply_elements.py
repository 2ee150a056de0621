"""The tables of a PLY file, in text or binary, without what they mean."""

import re
from dataclasses import dataclass, field

import numpy as np

from xpy.assets.files import AssetError
from xpy.assets.models.draft import Draft
from xpy.assets.models.lines import Lines, plain_text, words_by_line
from xpy.assets.models.polygons import runs
from xpy.geometry.arrays import Array

_NAMED = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES = {
    **_NAMED,
    **{np.dtype(code).name: code for code in (*_NAMED.values(), "i8", "u8", "f2", "f4", "f8")},
    "float": "f4",
    "double": "f8",
}
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_END = re.compile(rb"(?i)[\r\n][ \t]*end_header[ \t]*(\r\n|\r|\n|$)")


@dataclass
class Column:
    type: str
    count_type: str | None = None
    """A list has one: each row gives its length and then that many values."""
    places: Array | slice = field(default_factory=lambda: slice(0))
    """Where each row's value, or its length, is in the body."""


@dataclass
class Element:
    rows: int
    columns: dict[str, Column] = field(default_factory=dict)


class Elements:
    """Places count bytes in a binary file, and numbers in a text one."""

    def __init__(self, data: bytes, draft: Draft) -> None:
        self.comments: list[str] = []
        self._draft = draft
        self._elements: dict[str, Element] = {}
        self._order = ""
        self._views: dict[str, Array] = {}
        self._lines: dict[str, Array] = {}
        self._last_line: int | None = None
        if b"format binary" not in data[:65536].lower():
            data = plain_text(data, draft)
            self._last_line = data.rstrip().count(b"\n") + 1
        if not data[:1024].lstrip().lower().startswith(b"ply"):
            raise draft.error("it is not a PLY file; export it again")
        if (end := _END.search(data)) is None:
            raise self._cut_short()
        header = plain_text(data[: end.start()], draft).decode().split("\n")
        for number, line in enumerate(header, 1):
            self._declare(line, number)
        if self._order:
            # The first byte of the data may happen to be a line feed.
            lone = end[1] == b"\r\n" and b"\n" not in data[: end.start()]
            self._body: Array = np.frombuffer(data, np.uint8, offset=end.end() - lone)
        else:
            lines = Lines(data, draft)
            rows = np.arange(data.count(b"\n", 0, end.end()), len(lines))
            text = lines.text(rows)
            self._body, counts = lines.numbers(text, rows), words_by_line(text)
            self._match_lines(rows[counts > 0] + 1, counts[counts > 0])
        place = 0
        for element in self._elements.values():
            place = self._locate(element, place)
        if not self._order and place < len(self._body):
            line = rows[counts.cumsum().searchsorted(place, "right")] + 1
            raise draft.damaged("it has more numbers than its header says", int(line))

    def rows(self, element: str) -> int:
        return self._elements[element].rows if element in self._elements else 0

    def line(self, element: str, row: int) -> int | None:
        return int(self._lines[element][row]) if element in self._lines else None

    def column(self, element: str, *names: str) -> Column | None:
        """The first of those columns that the file has."""
        columns = self._elements[element].columns if self.rows(element) else {}
        return next((columns[name] for name in names if name in columns), None)

    def table(self, element: str, *choices: str) -> Array | None:
        """The first choice, such as "x y z", whose columns are all there."""
        for choice in choices:
            columns = [self.column(element, name) for name in choice.split()]
            if all(columns):
                return np.column_stack([self._view(c.type)[c.places] for c in columns if c])
        return None

    def lists(self, column: Column) -> tuple[Array, Array]:
        """Its lists end to end, and the length of each."""
        if column.count_type is None:
            raise self._draft.damaged("its faces are not lists of corners")
        places = column.places
        if isinstance(places, slice):
            places = np.arange(places.start, places.stop, places.step)
        counts = self._view(column.count_type)[places].astype(np.int64)
        places = runs(places + self._size(column.count_type), counts, self._size(column.type))
        return self._view(column.type)[places], counts

    def _declare(self, line: str, number: int) -> None:
        last = next(reversed(self._elements.values()), None)
        match line.lower().split():
            case ["format", name, *_] if name in _ORDERS:
                self._order = _ORDERS[name]
            case ["element", name, rows] if rows.isdecimal() and name not in self._elements:
                self._elements[name] = Element(int(rows))
            case ["property", "list", count, kind, name] if last and {count, kind} <= set(_TYPES):
                last.columns[name] = Column(_TYPES[kind], _TYPES[count])
            case ["property", kind, name] if last and kind in _TYPES:
                repeated = name in last.columns
                last.columns[f"{name} {number}" if repeated else name] = Column(_TYPES[kind])
            case ["format" | "element" | "property", *_]:
                raise self._draft.damaged("this line of its header makes no sense", number)
            case ["comment", *_]:
                self.comments.append(line[len("comment") :].strip())

    def _match_lines(self, lines: Array, counts: Array) -> None:
        """Where each row has a line, as is usual, a number too few must not shift all the rest."""
        if len(lines) != sum(element.rows for element in self._elements.values()):
            return
        starts, first = counts.cumsum() - counts, 0
        for name, element in self._elements.items():
            own = slice(first, first := first + element.rows)
            wanted = np.zeros(element.rows, np.int64)
            for column in element.columns.values():
                if column.count_type:
                    lengths = self._body.take(starts[own] + wanted, mode="clip")
                    wanted += np.nan_to_num(lengths).clip(0, 2**31).astype(np.int64)
                wanted += 1
            self._lines[name] = lines[own]
            if len(wrong := np.flatnonzero(wanted != counts[own])):
                has, needs, line = (int(a[wrong[0]]) for a in (counts[own], wanted, lines[own]))
                if has < needs and line == self._last_line:
                    raise self._cut_short()
                raise self._draft.damaged(f"this line needs {needs} numbers, not {has}", line)

    def _cut_short(self) -> AssetError:
        return self._draft.cut_short(self._last_line)

    def _size(self, kind: str) -> int:
        return int(kind[1]) if self._order else 1

    def _view(self, kind: str) -> Array:
        """The value of that type which begins at each place."""
        if not self._order:
            return self._body
        if kind not in self._views:
            count = max(len(self._body) - self._size(kind) + 1, 0)
            self._views[kind] = np.ndarray(count, self._order + kind, self._body, strides=(1,))
        return self._views[kind]

    def _locate(self, element: Element, start: int) -> int:
        """Finds every row's values, and returns where the element ends."""
        columns = list(element.columns.values())
        if not element.rows or not columns:
            return start
        least = sum(self._size(column.count_type or column.type) for column in columns)
        if start + element.rows * least > len(self._body):
            raise self._cut_short()
        # Rows are nearly always the length of the first, and then need no walk.
        *firsts, second = self._walk(columns, start, 1).tolist()
        end = start + element.rows * (second - start)
        for column, first in zip(columns, firsts, strict=True):
            column.places = slice(first, end, second - start)
        lengths = (self._view(c.count_type)[c.places] for c in columns if c.count_type)
        if end <= len(self._body) and all((each == each[0]).all() for each in lengths):
            return int(end)
        places = self._walk(columns, start, element.rows)
        for number, column in enumerate(columns):
            column.places = places[number : -1 : len(columns)]
        return int(places[-1])

    def _walk(self, columns: list[Column], place: int, rows: int) -> Array:
        """The place of each column in each row, and then the place after the last."""
        steps = [
            (self._view(c.count_type).item, self._size(c.count_type), self._size(c.type))
            if c.count_type
            else (None, self._size(c.type), 0)
            for c in columns
        ]
        places, end = [], len(self._body)
        for _ in range(rows):
            for length_at, size, item_size in steps:
                places.append(place)
                if place + size > end:
                    raise self._cut_short()
                length = length_at(place) if length_at else 0
                if length < 0 or length % 1:
                    raise self._draft.damaged("its faces do not match its header")
                place += size + int(length) * item_size
        if place > end:
            raise self._cut_short()
        return np.array([*places, place])
