"""Lets a package import each of its names only when it is first used."""

import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any


def export(package: str, homes: Mapping[str, str]) -> None:
    """`homes` gives the names in each module, which is named from the package, as in an import."""
    members = vars(sys.modules[package])
    modules = {name: module for module, names in homes.items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        members[name] = getattr(import_module(modules[name], package), name)
        return members[name]

    members.update(__all__=sorted(modules), __getattr__=find, __dir__=lambda: sorted(modules))
