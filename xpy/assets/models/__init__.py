"""Reads model files, with one reader for each format."""

from importlib import import_module
from pathlib import Path
from typing import Literal

import numpy as np

from xpy.assets.files import AssetError
from xpy.assets.model import Model
from xpy.assets.models.draft import MAX_BYTES, Draft
from xpy.assets.reading import read_asset

__all__ = ["DEAD_SUFFIXES", "MODEL_SUFFIXES", "load_model"]

# Each module has `read(data, draft)`, and is imported when a file needs it.
_READERS = {
    ".glb": "gltf",
    ".gltf": "gltf",
    ".obj": "obj",
    ".dae": "panda",
    ".bam": "panda",
    ".bam.pz": "panda",
    ".egg": "panda",
    ".egg.pz": "panda",
    ".ply": "ply",
    ".stl": "stl",
    ".fbx": "panda",
    ".3ds": "panda",
}

MODEL_SUFFIXES = tuple(_READERS)
"""What `load_model` reads, best first."""
DEAD_SUFFIXES = (".pfb", ".pfa", ".iv", ".flt", ".wrl", ".sgo", ".dwb", ".csb")
"""Formats of XP's day that it does not."""

_PROGRAMS = {
    ".blend": "Blender",
    ".c4d": "Cinema 4D",
    ".ma": "Maya",
    ".mb": "Maya",
    ".max": "3ds Max",
    ".skp": "SketchUp",
    ".3dm": "Rhino",
    ".ztl": "ZBrush",
}


def load_model(path: Path, up: Literal["y", "z"] | None = None) -> Model:
    """The model, stood upright. `up` overrides the format's up axis. Raises only AssetError."""
    name = path.name.lower()
    reader = next((module for suffix, module in _READERS.items() if name.endswith(suffix)), None)
    if reader is None:
        raise AssetError(path, _why_unreadable(path.suffix.lower()))
    read = import_module(f"{__name__}.{reader}").read
    draft = Draft(path)
    try:
        with np.errstate(all="ignore"):
            read(read_asset(path, MAX_BYTES), draft)
            return draft.finish(up)
    except MemoryError:
        raise AssetError(path, "it is too large for this computer's memory; simplify it") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # Readers name the faults that a person can mend. Any other bad structure ends here.
        raise draft.damaged() from error


def _why_unreadable(suffix: str) -> str:
    if suffix in _PROGRAMS:
        return f"it is {_PROGRAMS[suffix]}'s own format; export it from there as glTF (.glb) or OBJ"
    if suffix in DEAD_SUFFIXES:
        return (
            f"the {suffix} format is no longer readable; convert it to glTF (.glb) or OBJ "
            "and put that beside it under the same name"
        )
    if suffix == ".mtl":
        return "it holds only materials; name the .obj file that goes with it"
    if suffix == ".zip":
        return "it is a zip archive; unpack it and use the model inside"
    kind = f"{suffix} files" if suffix else "files with no suffix"
    return f"xpy does not read {kind} as models; export it as glTF (.glb), OBJ, STL or PLY"
