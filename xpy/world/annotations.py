"""Finds the kind of value that a Python annotation stands for."""

import sys
from functools import cache
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from xpy.geometry.volumes import Box, Sphere
from xpy.world import kinds, measures
from xpy.world.kinds import Choice, Kind, Number, Numbers, OrNone, Words
from xpy.world.references import FILE_KINDS, NodeName

_SIMPLE: dict[Any, Kind] = {
    str: kinds.TEXT,
    bool: kinds.FLAG,
    float: kinds.NUMBER,
    int: Number(whole=True),
    tuple[float, float, float]: measures.VECTOR,
    tuple[float, ...]: Numbers("some numbers"),
    tuple[str, ...]: Words(tuple),
    list[float]: Numbers("some numbers", make=list),
    list[str]: Words(list),
    # Read-only, so that a default is never changed for every node.
    np.ndarray: Numbers("some numbers", make=lambda it: np.frombuffer(np.array(it).tobytes())),
    Sphere: measures.SPHERE,
    Box: measures.BOX,
}


def kind_of(annotation: Any) -> Kind:
    """Raises TypeError for what a scenefile cannot express."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return next((part for part in parts if isinstance(part, Kind)), None) or kind_of(parts[0])
    if origin is Literal:
        return Choice(parts)
    if origin in (Union, UnionType) and len(parts) == 2 and NoneType in parts:
        return OrNone(kind_of(next(part for part in parts if part is not NoneType)))
    if known := _SIMPLE.get(annotation) or FILE_KINDS.get(annotation):
        return known
    if getattr(annotation, "__module__", "").startswith("xpy.motion."):
        from xpy.world.motion_files import MOTION_KINDS

        if annotation in MOTION_KINDS:
            return MOTION_KINDS[annotation]
    if origin is tuple and set(parts) <= {float, int}:
        return _numbers(parts)
    if isinstance(annotation, type) and hasattr(annotation, "_xpy_node"):
        return _node_name(annotation)
    raise TypeError(
        f"a scenefile cannot give a {getattr(annotation, '__name__', annotation)}; use float, int,"
        " bool, str, Literal, Vector, Color, a class of node or file, or Annotated with a Kind"
    )


def guess(default: Any) -> Any:
    """The annotation for something that has none."""
    if isinstance(default, tuple | list):
        words = all(isinstance(item, str) for item in default)
        return tuple[str, ...] if words else tuple.__class_getitem__((float,) * len(default))
    if isinstance(default, bool):
        return bool
    return float if isinstance(default, int | float) else str


def evaluate(annotation: Any, owner: type) -> Any:
    """One at a time, because a class's other annotations may name what is not imported."""
    holder: Any = SimpleNamespace(__annotations__={"it": annotation})
    names = vars(sys.modules[owner.__module__]) if owner.__module__ in sys.modules else {}
    return get_type_hints(holder, names, {owner.__name__: owner}, include_extras=True)["it"]


@cache
def _numbers(types: tuple[type, ...]) -> Kind:
    def make(numbers: tuple[float, ...]) -> tuple[Any, ...]:
        return tuple(round(n) if to is int else n for to, n in zip(types, numbers, strict=True))

    return Numbers(f"{len(types)} numbers", [len(types)], make)


@cache
def _node_name(cls: type) -> Kind:
    return NodeName(cls)
