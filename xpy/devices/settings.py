"""A driver's declared settings, read alike from a rig's values and from `--set` text."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Generic, Self, TypeVar, cast, overload

T = TypeVar("T")

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


class SettingError(ValueError):
    """`key` is the setting at fault, so that the rig can give its line."""

    def __init__(self, key: str, text: str) -> None:
        super().__init__(text)
        self.key = key


class Setting(Generic[T]):
    """Its kind is its default's: bool, int, float, str, or a tuple of one of these.

    `each` is the kind of an empty tuple's items. `choices`, `low` and `high` hold for each item.
    `parse` replaces all that: it takes a rig's value or text, and raises ValueError.
    """

    def __init__(
        self,
        default: T,
        help: str = "",
        *,
        choices: Collection[object] = (),
        low: float = -math.inf,
        high: float = math.inf,
        size: int | None = None,
        each: type = int,
        parse: Callable[[Any], T] | None = None,
    ) -> None:
        self.default, self.help, self.choices = default, help, choices
        self._low, self._high, self._size, self._parse = low, high, size, parse
        first = (*default, each())[0] if isinstance(default, tuple) else default
        self._kind = type(first)

    @overload
    def __get__(self, driver: None, owner: type) -> Self: ...
    @overload
    def __get__(self, driver: object, owner: type) -> T: ...
    def __get__(self, driver: object, owner: type) -> Self | T:
        return self if driver is None else self.default

    def read(self, key: str, value: object) -> T:
        try:
            if self._parse:
                return self._parse(value)
            if not isinstance(self.default, tuple):
                return cast(T, self._one(value))
            items = value.replace(",", " ").split() if isinstance(value, str) else value
            items = items if isinstance(items, list | tuple) else [items]
            if self._size not in (None, len(items)):
                raise ValueError(f"it takes {self._size} values, not {len(items)}")
            return cast(T, tuple(map(self._one, items)))
        except ValueError as error:
            raise SettingError(key, f"{key}: {error}") from None

    def _one(self, given: object) -> object:
        value = _convert(given, self._kind)
        if value is None:
            raise ValueError(f"it takes {_KINDS[self._kind]}, not {_shown(given)}")
        if self.choices and value not in self.choices:
            listed = ", ".join(map(str, self.choices))
            raise ValueError(f"it is one of {listed}, not {_shown(given)}")
        if self._kind in (int, float) and not self._low <= value <= self._high:
            limit = f"at least {self._low}" if value < self._low else f"at most {self._high}"
            raise ValueError(f"it is {limit}, not {value}")
        return value


def read_settings(
    declared: Mapping[str, Setting[Any]], given: Mapping[str, object], owner: str
) -> dict[str, Any]:
    for key in given:
        if key not in declared:
            raise SettingError(key, f'{owner} has no key "{key}"; {suggest(key, declared)}')
    return {
        key: s.read(key, given[key]) if key in given else s.default for key, s in declared.items()
    }


def split_assignments(texts: Iterable[str]) -> dict[str, str]:
    """From `--set KEY=VALUE`."""
    given = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not (equals and key.strip()):
            raise SettingError(text, f'write KEY=VALUE, not "{text}"')
        given[key.strip()] = value.strip()
    return given


def suggest(word: str, known: Collection[str]) -> str:
    if near := get_close_matches(word.lower(), list(known), 1):
        return f'did you mean "{near[0]}"?'
    return f"the choices are {', '.join(known)}" if known else "there are none"


def _convert(value: object, kind: type) -> Any:
    if kind is bool:
        return _TRUTHS.get(str(value).lower())
    if kind is str:
        return value if isinstance(value, str) else None
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        if kind is int:
            return int(str(value), 16 if str(value).lower().startswith("0x") else 10)
        return float(value) if math.isfinite(float(value)) else None
    except (ValueError, OverflowError):
        return None


def _shown(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value).lower()
