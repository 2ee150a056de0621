"""Loads and saves a motion in the format that its file's name ends with."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np

from xpy.assets.files import AssetError, find_file
from xpy.motion.errors import MotionError
from xpy.motion.formats.acclaim_writer import acclaim_texts
from xpy.motion.formats.amc_reader import USUAL_RATE, read_amc, to_channels
from xpy.motion.formats.asf_reader import read_asf
from xpy.motion.formats.bvh_reader import read_bvh
from xpy.motion.formats.bvh_writer import bvh_text
from xpy.motion.formats.marker_files import marker_text, read_markers
from xpy.motion.formats.tables import read_tracks, tracks_text
from xpy.motion.formats.text import LARGEST, Source
from xpy.motion.formats.writing import write_file, write_pair
from xpy.motion.markers import Markers, Tracks
from xpy.motion.motion import Motion
from xpy.motion.skeleton import Skeleton

PathName: TypeAlias = str | os.PathLike[str]

_OTHER_FORMATS = (".fbx", ".glb", ".gltf", ".c3d", ".trc", ".htr", ".blend", ".dae", ".csv")


def load(
    path: PathName,
    skeleton: PathName | None = None,
    *,
    rate: float | None = None,
    add_offsets: bool = False,
) -> Motion:
    """Reads a BVH file, an AMC file with its ASF `skeleton`, or an ASF file as one frame at rest.

    The skeleton is looked for beside the file if it is not given. `rate` overrules the file's.
    `add_offsets` is for BVH files whose position channels are meant to add to their offsets.
    Raises AssetError, with the line and the cause; lesser faults are in the motion's `warnings`.
    """
    source = Source(Path(path))
    suffix = source.path.suffix.lower()
    try:
        if suffix == ".asf":
            acclaim = read_asf(source)
            rest = to_channels(acclaim, np.zeros((1, sum(map(len, acclaim.dofs)))), False)
            motion = Motion(acclaim.skeleton, USUAL_RATE, rest, source.warnings)
        elif suffix == ".amc" or (skeleton and suffix != ".bvh"):
            bones = Source(Path(skeleton) if skeleton else _skeleton_for(source))
            bones.warnings = source.warnings
            motion = read_amc(source, read_asf(bones))
        elif suffix in _OTHER_FORMATS:
            raise source.fault("motions are read from BVH, or from AMC with ASF; export it as BVH")
        else:
            motion = read_bvh(source, add_offsets)
    except MemoryError:
        raise source.fault("there is not enough memory to load it") from None
    if rate is None:
        return motion
    return Motion(motion.skeleton, rate, motion.values, motion.warnings)


def _skeleton_for(source: Source) -> Path:
    """The ASF of the same name; or of the subject, as 02.asf is for 02_01.amc; or the one named."""
    text, folder, stem = source.text(), source.path.parent, source.path.stem
    named = re.match(r"#!OML:ASF\s(?:.*[\\/])?(.*\.asf)", text[:1024], re.IGNORECASE)
    for name in (f"{stem}.asf", f"{stem.rpartition('_')[0]}.asf", named[1] if named else ""):
        if found := find_file(folder, name.strip()):
            return found
    raise source.fault(f'its skeleton "{stem}.asf" is not beside it; name one with --skeleton')


def save(motion: Motion, path: PathName) -> None:
    """Writes BVH, or AMC with an ASF of the same name beside it.

    Raises AssetError if the format cannot hold the motion or the disk refuses it, and then any
    files that were there are as they were.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    with _refusing(path):
        if motion.values.size and not max(motion.values.max(), -motion.values.min()) <= LARGEST:
            raise MotionError("the motion has channels that are not numbers, or are far too large")
        if suffix == ".bvh":
            write_file(path, bvh_text(motion))
        elif suffix == ".amc":
            asf, amc = acclaim_texts(motion)
            write_pair(
                path.with_suffix(".ASF" if path.suffix.isupper() else ".asf"), asf, path, amc
            )
        else:
            raise MotionError("end its name in .bvh or .amc, to say which format to write")


def load_markers(path: PathName, skeleton: Skeleton | None = None) -> Markers:
    """Reads lines of `name joint x y z`. Given a skeleton, it checks that each joint is there."""
    return read_markers(Source(Path(path)), skeleton)


def save_markers(markers: Markers, path: PathName) -> None:
    with _refusing(Path(path)):
        write_file(Path(path), marker_text(markers))


def load_tracks(path: PathName, rate: float | None = None) -> Tracks:
    """Reads a KSample CSV. An empty cell or a missing row is a gap. `rate` overrules KTime."""
    return read_tracks(Source(Path(path)), rate)


def save_tracks(tracks: Tracks, path: PathName) -> None:
    write_file(Path(path), tracks_text(tracks))


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except MotionError as error:
        raise AssetError(path, str(error)) from None
