"""Parses what stands on one line: links in both forms, commands and tests."""

from collections.abc import Sequence
from typing import Any

from xpy.language import catalogue
from xpy.language.diagnostics import Diagnostics
from xpy.language.grammar import Parse, member
from xpy.language.lexer import Line, line_tokens
from xpy.language.source import Token
from xpy.language.syntax import Command, Link, Member, Test

_LINK = 'A link is written "when EVENT -> NODE.MESSAGE".'
_TEST = 'A test is written like "$value >= 3" or "score.value = 3".'
_VALUES = ("WORD", "STRING")


def parse_link(line: Line, diagnostics: Diagnostics) -> Link | None:
    link: Link | None = _parse("link", line.tokens, line, diagnostics)
    return link


def parse_command(text: Token, diagnostics: Diagnostics) -> Command | None:
    command: Command | None = _parse("command", words(text, diagnostics), text, diagnostics)
    return command


def parse_test(text: Token, diagnostics: Diagnostics) -> Test | None:
    tokens = [t for t in words(text, diagnostics, head=True) if t.type != "REMARK"]
    test: Test | None = _parse("test", tokens, text, diagnostics)
    return test


def words(text: Token, diagnostics: Diagnostics, head: bool = False) -> list[Token]:
    tokens, end = line_tokens(text.source, text.start, text.end, diagnostics, head)
    if end < text.end:
        tokens.append(text.part(end - text.start))
        tokens[-1].type = "_END"
    return tokens


def parse_event_message(value: Token, diagnostics: Diagnostics) -> Link | None:
    """XP's form of a link: "event, node, message arguments, delay"."""
    parts = list(value.split(","))
    if len(parts) == 4 and not parts[3].text:
        parts.pop()
    if len(parts) not in (3, 4) or not all(part.text for part in parts):
        decimal = len(parts) == 5 and parts[3].text.isdigit() and parts[4].text.isdigit()
        hint = "Numbers take a point, not a decimal comma." if decimal else ""
        diagnostics.report(catalogue.BAD_EVENT_MESSAGE, value, hint)
        return None
    command = parse_command(parts[2], diagnostics)
    if command is None:
        return None
    if command.message.node is not None:
        diagnostics.report(catalogue.BAD_EVENT_MESSAGE, parts[2], "The node is named only once.")
        return None
    after = parts[3] if len(parts) == 4 else command.after
    message = Member(parts[1], command.message.name)
    return Link(member(parts[0]), (), command._replace(message=message, after=after))


def _parse(rule: str, tokens: Sequence[Token], whole: Token, diagnostics: Diagnostics) -> Any:
    if any(token.type == "BROKEN" for token in tokens):
        return None
    parse = Parse(rule)
    taken = next((n for n, token in enumerate(tokens) if not parse.accepts(token)), len(tokens))
    result = parse.finish() if taken == len(tokens) else None
    if result is None:
        stray = tokens[taken] if taken < len(tokens) else None
        at = stray or (tokens[-1] if tokens else whole)
        before = tokens[taken - 1].type if taken else ""
        if stray and stray.type == "REMARK" and before in ("OPERATOR", "OVER", "AFTER"):
            diagnostics.report(catalogue.HASH_VALUE, stray, text=stray.text)
        else:
            what = _explain(rule, tokens[:taken], None if at.type == "REMARK" else stray)
            diagnostics.report(catalogue.BAD_LINK, at, what=what)
    return result


def _explain(rule: str, taken: Sequence[Token], stray: Token | None) -> str:
    types = [token.type for token in taken]
    last = types[-1] if types else ""
    if last in ("OVER", "AFTER"):
        word = taken[-1].text
        return f'"{word}" needs a number of seconds. To use the word as text, put it in quotes.'
    if rule == "command" or "_ARROW" in types:
        if stray is None or last in ("", "_ARROW"):
            return 'a message is missing here, such as "door.start".'
        if stray.type == "_ARROW":
            return "a link has one arrow. Put each link on a line of its own."
        if stray.type in _VALUES:
            return f'"{stray.text}" cannot follow the time, which is in seconds and comes last.'
        return f'"{stray.text}" does not belong in this message.'
    if rule == "test" or ("_IF" in types and types[-2:-1] != ["OPERATOR"]):
        return f"this test cannot be read. {_TEST}"
    if not taken:
        return f"the event is missing. {_LINK}"
    if stray and stray.text.lower() == "or":
        return 'there is no "or". Write two links, one for each case.'
    if stray and stray.text == "=":
        return 'the arrow is written "->".'
    return f'an arrow is missing after "{taken[-1].text}". {_LINK}'
