"""What is checked before any model, picture or font is decoded."""

import os
from pathlib import Path

from xpy.assets.files import AssetError, read_bytes

_WEB_PAGE = "it is a web page; download the file itself, not the page that shows it"
_IMPOSTORS = {
    b"version https://git-lfs": 'it is only a Git LFS pointer; fetch the file with "git lfs pull"',
    b"<!doctype html": _WEB_PAGE,
    b"<html": _WEB_PAGE,
    b"pk\3\4": "it is a zip archive; unpack it and use the file inside",
    b"{\\rtf": "it was saved as rich text; save it as plain text",
}


def read_asset(path: Path, limit: int) -> bytes:
    """The whole file, unless it is empty or plainly something other than its name says."""
    # Opening a pipe would wait for ever. Unlike Path's tests, these never raise.
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH110, PTH112, PTH113
        raise AssetError(path, "it is not an ordinary file")
    data = read_bytes(path, limit)
    if not data or data.isspace():
        raise AssetError(path, "it is empty; save or copy it again")
    head = data[:256].lstrip().lower()
    for start, cause in _IMPOSTORS.items():
        if head.startswith(start):
            raise AssetError(path, cause)
    return data
