"""What a run is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Options:
    scene: Path
    units: str | None = None
    behaviors: Sequence[Path] = ()
    seed: int | None = None
    seconds: float | None = None
    headless: bool = False
    realtime: bool = False
    draw: bool = False
    size: tuple[int, int] = (1280, 720)
    visit: Path | None = None
    trace: Path | None = None
    dump: Path | None = None
    screenshot: Path | None = None
    audio_out: Path | None = None
    video: Path | None = None
    audio: Literal["openal", "simpleaudio", "none"] = "openal"
    narrate: bool = False
