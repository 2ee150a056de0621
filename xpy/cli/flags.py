"""The flags that several commands share."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

MAX_SIDE = 16_384


class Unit(StrEnum):
    METRES = "metres"
    METERS = "meters"
    FEET = "feet"


Units: TypeAlias = Annotated[
    Unit | None, typer.Option(help="What the scene's lengths are in.", case_sensitive=False)
]
Behaviors: TypeAlias = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="Another folder of behaviours.", exists=True, file_okay=False),
]
Seed: TypeAlias = Annotated[
    int | None, typer.Option(metavar="N", help="The same seed gives the same chances.")
]
Size: TypeAlias = Annotated[str, typer.Option(metavar="WxH", help="The picture's pixels.")]


def read_size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,6})\s*[x×X]\s*(\d{1,6})", text)
    size = (int(sides[1]), int(sides[2])) if sides else (0, 0)
    if not 1 <= min(size) <= max(size) <= MAX_SIDE:
        what = f"write a width and a height from 1 to {MAX_SIDE}, as in 1280x720"
        raise typer.BadParameter(what, param_hint="--size")
    return size


def vet_output(path: Path, flag: str, taken: dict[Path, str]) -> None:
    """`taken` holds the files that are read, and gains this one."""
    if path.exists() and not path.is_file():
        return
    if str(path) == "-":
        raise typer.BadParameter("for standard output, give /dev/stdout", param_hint=flag)
    if flag == "--screenshot" and path.suffix.lower() in (".jpg", ".jpeg"):
        raise typer.BadParameter("it is a PNG, so end its name in .png", param_hint=flag)
    if not path.resolve().parent.is_dir():
        raise typer.BadParameter(f'there is no folder "{path.parent}"', param_hint=flag)
    if path.suffix.lower() in (".xp", ".visit") or taken.get(path.resolve()) == "read":
        raise typer.BadParameter(
            f'it would write over a file that is read, "{path}"', param_hint=flag
        )
    if (other := taken.setdefault(path.resolve(), flag)) != flag:
        raise typer.BadParameter(f'"{path}" is also given to {other}', param_hint=flag)
