"""Streams 16-bit stereo into a WAV file."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xpy.assets.files import replacing
from xpy.assets.sound import to_pcm
from xpy.geometry.arrays import Array

_UNKNOWN = 0xFFFF_FFFF
RIFF_LIMIT = _UNKNOWN - 1
"""Past this many bytes the file is RF64, the same format with 64-bit lengths."""


@contextmanager
def writing_wav(path: Path, rate: int) -> Iterator[Callable[[Array], object]]:
    """Gives a function that appends (count, 2) floats. The file appears only if all goes well."""
    with replacing(path) as draft, draft.open("wb") as file:
        start = file.write(_header(rate, None))
        yield lambda block: file.write(to_pcm(block).tobytes())
        if file.seekable():
            size = file.tell() - start
            file.seek(0)
            file.write(_header(rate, max(size, 0)))


def _header(rate: int, size: int | None) -> bytes:
    # The JUNK chunk keeps room for RF64's lengths.
    kind, spare, whole, data = b"RIFF", struct.pack("<4sI28x", b"JUNK", 28), _UNKNOWN, _UNKNOWN
    if size is not None and size + 72 <= RIFF_LIMIT:
        whole, data = size + 72, size
    elif size is not None:
        kind, spare = b"RF64", struct.pack("<4sIQQQI", b"ds64", 28, size + 72, size, size // 4, 0)
    layout = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 2, rate, rate * 4, 4, 16)
    riff = struct.pack("<4sI4s", kind, whole, b"WAVE")
    return riff + spare + layout + struct.pack("<4sI", b"data", data)
