"""Mistakes that show only while the scene runs. Each is reported once, and the show goes on."""

import importlib
import os
import traceback
from pathlib import Path

from xpy.language import catalogue
from xpy.language.catalogue import Mistake
from xpy.language.diagnostics import Diagnostics, diagnose
from xpy.language.source import Token
from xpy.world.record import Record

MAX_FAULTS = 1000
_NOT_THEIRS = ("<", f"{Path(__file__).parent.parent}{os.sep}", importlib.__file__)


class Faults(Diagnostics):
    """Puts diagnostics among the step's records."""

    def __init__(self, records: list[object]) -> None:
        super().__init__()
        self._records = records
        self._told: dict[tuple[object, ...], None] = {}

    def report(
        self, mistake: Mistake, at: Token | Path, hint: str = "", /, **facts: object
    ) -> None:
        found = diagnose(mistake, at, hint, **facts)
        key = found.code, found.file, found.line, found.column, found.excerpt, facts.get("place")
        self.errors += mistake.severity == "error"
        if key not in self._told:
            self._told[key] = None
            self._records.append(found)
            if len(self._told) > MAX_FAULTS:
                del self._told[next(iter(self._told))]

    def forget(self, path: Path) -> None:
        """Lets that file's mistakes be reported again."""
        self._told = {key: None for key in self._told if key[1] != str(path)}


def report_failure(diagnostics: Diagnostics, record: Record, error: BaseException) -> None:
    place, cause = explain(error)
    node = record.description
    diagnostics.report(catalogue.BEHAVIOUR_FAILED, record.at, node=node, place=place, cause=cause)


def explain(error: BaseException) -> tuple[str, str]:
    """The line of the behaviour's own Python that failed, and how."""
    frames = traceback.extract_tb(error.__traceback__)
    foreign = [f for f in frames if not f.filename.startswith(_NOT_THEIRS)]
    # The first foreign frame is the behaviour's; deeper ones may be a library's.
    home = Path(foreign[0].filename).parent if foreign else None
    last = ([f for f in foreign if Path(f.filename).parent == home] or frames)[-1]
    cause = traceback.format_exception_only(error)[-1].strip().rstrip(".")
    return f"{last.filename}:{last.lineno}", cause
