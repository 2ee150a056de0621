"""Lets a built-in node cost nothing while it is idle, without stilling a class that extends it."""

from functools import cache

from xpy import Node


def keep_busy(node: Node, busy: bool) -> None:
    if busy or not _has_own_updates(type(node).__mro__):
        node.updating = busy


@cache
def _has_own_updates(classes: tuple[type, ...]) -> bool:
    foreign = (cls for cls in classes if not cls.__module__.startswith("xpy."))
    return any({"update", "update_all", "sense_all"} & set(vars(cls)) for cls in foreign)
