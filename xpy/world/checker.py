"""What a node's `check` is given, to report mistakes and to read files of its own."""

from pathlib import Path
from typing import Any

from xpy.assets.files import AssetError
from xpy.language import catalogue
from xpy.language.diagnostics import Diagnostics, Refusal
from xpy.language.lines import parse_command, words
from xpy.language.source import Source, Token
from xpy.language.syntax import MAX_NODES
from xpy.world.annotations import kind_of
from xpy.world.events import Link
from xpy.world.faults import report_failure
from xpy.world.linker import Linker
from xpy.world.phrases import Phrasing
from xpy.world.record import Record
from xpy.world.scope import FAILED, Scope, Site


class Checker:
    """Attributes are named as in Python."""

    def __init__(
        self,
        record: Record,
        scope: Scope,
        places: dict[str, Token],
        diagnostics: Diagnostics,
        linker: Linker,
    ) -> None:
        self._record, self._scope, self._places = record, scope, places
        self._diagnostics, self._linker = diagnostics, linker

    def is_given(self, attribute: str) -> bool:
        """Whether the scenefile gives that attribute."""
        return attribute in self._places

    def error(self, what: str, attribute: str = "") -> None:
        """Reports a mistake that stops the scene from running, at the node or the attribute."""
        self._diagnostics.report(catalogue.MISUSED_NODE, self._place(attribute), what=what)

    def warning(self, what: str, attribute: str = "") -> None:
        """Reports something that is legal but unlikely to be meant."""
        self._diagnostics.report(catalogue.DOUBTFUL_NODE, self._place(attribute), what=what)

    def lines(self, path: Path, attribute: str = "file") -> list["Line"] | None:
        """The lines of a text file that are not blank or comments. None if it cannot be read."""
        try:
            source = Source.read(_as_given(path))
            if source.text.count("\n") > MAX_NODES:
                raise AssetError(path, f"it is longer than the limit of {MAX_NODES:,} lines")
        except AssetError as error:
            at = self._place(attribute)
            self._diagnostics.report(catalogue.BAD_FILE, at, name=at.text, cause=error.cause)
            return None
        lines = (Line(self, token) for token in source.lines())
        return [line for line in lines if line.words]

    def _run(self) -> None:
        record = self._record
        node, schema = record.node, record.schema
        try:
            if "__init__" in schema.hooks:
                schema.cls.__init__(node)
            before = dict(node.__dict__)
            node.check(self)
        except Refusal:
            raise
        except (Exception, SystemExit) as error:
            record.unchecked = record.broken = True
            report_failure(self._diagnostics, record, error)
            return
        for name in schema.declared:
            if node.__dict__[name] is not before[name]:
                record.given[name] = node.__dict__[name]
        node.__dict__.update(schema.fresh(record.given))

    def _place(self, attribute: str) -> Token:
        return self._places.get(attribute, self._record.at)


class Line:
    """A line of a file that a node reads."""

    def __init__(self, checker: Checker, token: Token) -> None:
        self._checker, self._token = checker, token
        self._words = [w for w in words(token, checker._diagnostics) if w.type != "REMARK"]
        self.words = [word.text for word in self._words]
        """Parted by spaces, as a message's arguments are, without any comment."""

    def error(self, what: str) -> None:
        """Reports a mistake on this line."""
        self._checker._diagnostics.report(catalogue.MISUSED_NODE, self._token, what=what)

    def value(self, annotation: Any, what: str, first: int = 0, last: int | None = None) -> Any:
        """Those words as a value of that type. None, once it is reported, if they will not do."""
        checker, chosen = self._checker, self._words[first:last]
        site = Site(chosen[0] if chosen else self._token, checker._scope, checker._diagnostics)
        value = site._value(kind_of(annotation), " ".join(self.words[first:last]), what)
        return None if value is FAILED else value

    def command(self, first: int = 0) -> "Command | None":
        """The words from that one on, checked as what follows a link's arrow."""
        checker, whole = self._checker, self._token
        start = self._words[first] if first < len(self._words) else None
        offset = start.start - (start.type == "STRING") - whole.start if start else len(whole.text)
        written = parse_command(whole.part(offset), checker._diagnostics)
        phrasing = Phrasing(checker._scope, checker._diagnostics)
        record = checker._record
        link = written and checker._linker.command(phrasing, written, record, record)
        return Command(link) if link else None


class Command:
    """A message that has been checked, and can be sent any number of times."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def send(self) -> None:
        """Puts it in the queue."""
        self._link.fire((), self._link.owner.world._post.visitor)


def _as_given(path: Path) -> Path:
    """Diagnostics name a file by its short path."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def check_spawned(record: Record) -> None:
    world = record.world
    if not record.schema.hooks.isdisjoint(("check", "__init__")):
        places = dict.fromkeys(record.given, record.at)
        Checker(record, world._scope, places, world._faults, Linker(world._faults))._run()
