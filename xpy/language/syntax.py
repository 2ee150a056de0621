"""The syntax tree. Every leaf is a token, so everything knows its place in its file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from xpy.language.source import Token

MAX_DEPTH = 100
MAX_NODES = 250_000
MAX_VALUE = 10_000


class Entry(NamedTuple):
    """`key = value`. A value of type BROKEN has had its error reported."""

    key: Token
    value: Token | None


class Member(NamedTuple):
    """`node.name`, or a name alone."""

    node: Token | None
    name: Token


class Test(NamedTuple):
    left: Token
    operator: str
    right: Token


class Command(NamedTuple):
    """What follows a link's arrow."""

    message: Member
    arguments: Sequence[Token] = ()
    over: Token | None = None
    after: Token | None = None
    remark: Token | None = None
    """A `#word` after the arguments: a comment, unless another argument could stand there."""


class Link(NamedTuple):
    event: Member
    tests: Sequence[Test]
    command: Command


@dataclass(slots=True, eq=False)
class Element:
    """A node as it is written."""

    kind: Token
    entries: Sequence[Entry]
    body: Sequence["Item"]


@dataclass(slots=True, eq=False)
class Definition:
    name: Token
    parameters: Sequence[Entry]
    body: Sequence["Item"]


Item: TypeAlias = Element | Link | Definition


def walk(items: Sequence[Item]) -> Iterator[Element | Definition]:
    """Every element and definition, parents first."""
    waiting = list(reversed(items))
    while waiting:
        item = waiting.pop()
        if not isinstance(item, Link):
            yield item
            waiting.extend(reversed(item.body))
