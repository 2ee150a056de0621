"""Lark's LALR parser for grammar.lark, fed with our tokens, and what it builds from them."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, cast

import lark
from lark.lexer import Lexer

from xpy.language.source import Token
from xpy.language.syntax import Command, Definition, Element, Entry, Link, Member, Test

_OPERATORS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}
_LAST_DOT = re.compile(r"\.[^.\"”]*\Z")


class Parse:
    """One run of the parser, a token at a time, so that the caller can repair mistakes."""

    def __init__(self, rule: str) -> None:
        self._parser: Any = _lark().parse_interactive("", start=rule)

    def accepts(self, token: Token) -> bool:
        """Takes the token, unless it cannot come next."""
        try:
            self._parser.feed_token(cast(lark.Token, token))
        except lark.UnexpectedToken:
            return False
        return True

    def expects_only(self, kind: str) -> bool:
        return {name for name in self._parser.choices() if name.isupper()} - {"_OPEN"} == {kind}

    def finish(self) -> Any:
        """What the rule built, or None if more must follow."""
        try:
            return self._parser.feed_eof()
        except lark.UnexpectedToken:
            return None


def member(token: Token) -> Member:
    dot = _LAST_DOT.search(token.text)
    if dot is None:
        return Member(None, token)
    return Member(token.part(0, dot.start()), token.part(dot.start() + 1))


class _Tree(lark.Transformer[Any, Any]):
    def file(self, parts: list[Any]) -> Any:
        return parts[0]

    def items(self, parts: list[Any]) -> list[Any]:
        return parts

    entries = tests = arguments = items

    def element(self, parts: list[Any]) -> Element:
        return Element(parts[0], parts[1] or (), parts[2] or ())

    def definition(self, parts: list[Any]) -> Definition:
        return Definition(parts[0], parts[1] or (), parts[2])

    def include(self, parts: list[Token]) -> Element:
        word, file = parts
        return Element(word.reading("scene"), [Entry(word.reading("file"), file)], ())

    def entry(self, parts: list[Token]) -> Entry:
        return Entry(parts[0], parts[1])

    def bare_entry(self, parts: list[Token]) -> Entry:
        return Entry(parts[0], None)

    def link(self, parts: list[Any]) -> Link:
        return Link(member(parts[0]), parts[1] or (), parts[2])

    def test(self, parts: list[Token]) -> Test:
        left, operator, right = parts
        return Test(left, _OPERATORS.get(operator.text, operator.text), right)

    def timing(self, parts: list[Token]) -> dict[str, Token]:
        return {word.type: value for word, value in zip(parts[::2], parts[1::2], strict=True)}

    def command(self, parts: list[Any]) -> Command:
        message, arguments, timing, remark = parts
        over, after = timing.get("OVER"), timing.get("AFTER")
        return Command(member(message), arguments, over, after, None if timing else remark)


class _Fed(Lexer):
    """Lark wants a lexer, though it is given every token."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *state: object) -> Iterator[lark.Token]:
        return iter(())


@cache
def _lark() -> lark.Lark:
    grammar = Path(__file__).with_suffix(".lark").read_text("utf-8")
    rules = ["file", "link", "command", "test"]
    return lark.Lark(grammar, parser="lalr", lexer=_Fed, start=rules, transformer=_Tree())
