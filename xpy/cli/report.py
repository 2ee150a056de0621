"""The work of `xpy check`, which can be reached without loading the parser of flags."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from xpy.show import loading, terminal


def report(
    scene: Path, as_json: bool, units: str | None = None, behaviors: Sequence[Path] = ()
) -> int:
    """Gives the exit status."""
    world, found = loading.check(scene, 0, units, behaviors)
    if as_json:
        listed = [{k: v for k, v in asdict(each).items() if k != "excerpt"} for each in found]
        print(json.dumps(listed, indent=1))
    else:
        terminal.show(found)
        errors = sum(each.severity == "error" for each in found)
        counts = [_count(errors, "error"), _count(len(found) - errors, "warning")]
        terminal.tell(f"{scene}: {', '.join(filter(None, counts)) or 'no mistakes'}")
    return int(world is None)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number > 1)}" if number else ""
