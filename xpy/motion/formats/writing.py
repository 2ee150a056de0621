"""Writes a file, or a pair that must agree, so that a failure leaves what was there."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xpy.assets.files import AssetError, replacing


def write_file(path: Path, pieces: Iterable[str | bytes]) -> None:
    with _draft(path, pieces):
        pass


def write_pair(small: Path, text: str, large: Path, pieces: Iterable[str]) -> None:
    """Both are written out before either takes its place; `small` is put back if `large` fails."""
    with _naming(small):
        old = small.read_bytes() if small.is_file() else None
    is_replaced = False
    try:
        with _draft(large, pieces):
            if old != text.encode(errors="replace"):
                write_file(small, [text])
                is_replaced = True
    except BaseException:
        if is_replaced and old is None:
            small.unlink()
        elif is_replaced and old is not None:
            write_file(small, [old])
        raise


@contextmanager
def _draft(path: Path, pieces: Iterable[str | bytes]) -> Iterator[None]:
    with _naming(path):
        if path.is_dir():
            raise AssetError(path, "it is a folder, not a file")
        if path.is_file() and not os.access(path, os.W_OK):
            raise AssetError(path, "it is read-only")
        with replacing(path) as draft:
            with draft.open("wb") as file:
                for piece in pieces:
                    file.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)
            yield


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not path.parent.is_dir():
            raise AssetError(path, f'there is no folder "{path.parent}" to write it in') from None
        raise AssetError(path, f"it cannot be written ({error.strerror})") from None
