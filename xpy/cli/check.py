"""`xpy check`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from xpy.cli.flags import Behaviors, Units


def check(
    scene: Annotated[Path, typer.Argument(help="The scenefile.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the mistakes as JSON.")] = False,
    units: Units = None,
    behaviors: Behaviors = None,
) -> None:
    """Report every mistake in a scene, without running it."""
    from xpy.show import loading, terminal

    world, found = loading.check(scene, 0, units, behaviors or ())
    if as_json:
        listed = [{k: v for k, v in asdict(each).items() if k != "excerpt"} for each in found]
        print(json.dumps(listed, indent=1))
    else:
        terminal.show(found)
        errors = sum(each.severity == "error" for each in found)
        counts = [_count(errors, "error"), _count(len(found) - errors, "warning")]
        terminal.tell(f"{scene}: {', '.join(filter(None, counts)) or 'no mistakes'}")
    raise typer.Exit(int(world is None))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number > 1)}" if number else ""
