"""The flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeAlias

import typer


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
