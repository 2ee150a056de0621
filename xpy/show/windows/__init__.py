"""The motion viewer and the Puppet Maker, which are scenes with a behaviour each."""

from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from xpy.motion import AssetError, Motion, save

FOLDER = Path(__file__).parent


class Saving(NamedTuple):
    """Asks for a motion to be saved in the current folder. A world writes no file itself."""

    motion: Motion
    stem: str


def serve(record: object) -> str | None:
    if not isinstance(record, Saving):
        return None
    try:
        said = f"Saved {_save_anew(record).name}"
    except AssetError as error:
        said = f"Not saved: {error.cause}"
    except OSError as error:
        said = f"Not saved: {error.strerror}"
    print(said, flush=True)
    return f"director.say {as_word(said)}"


def _save_anew(saving: Saving) -> Path:
    """Under the first name that is free."""
    for number in count(1):
        path = Path(f"{saving.stem}{f'-{number}' * (number > 1)}.bvh")
        with suppress(FileExistsError):
            # This claims the name, even against another window.
            path.touch(exist_ok=False)
            break
    try:
        save(saving.motion, path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path


def as_word(text: object) -> str:
    """Any text or path as one argument of a message, though it hold quotes or dollar signs."""
    return f'"{quote(str(text), errors="surrogateescape")}"'


def from_word(word: str) -> str:
    return unquote(word, errors="surrogateescape")
