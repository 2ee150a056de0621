"""Cuts a scenefile into tokens, and reports the slips that lie within one value."""

import re
from collections.abc import Iterator

from xpy.language import catalogue
from xpy.language.diagnostics import Diagnostics
from xpy.language.source import Source, Token
from xpy.language.syntax import MAX_VALUE

# Word processors leave marks of no width.
_BLANK = r"\s\u200b\u200e\u200f\u2060"
_COMMENT = r"(?!\#include\b[^\S\n]*(?:[\"“”„'‘<]|\S+\.xp\b))\#[^\n]*|//[^\n]*|/\*.*?\*/"
_GAP = rf"(?:[{_BLANK}]++|{_COMMENT})*+"
_QUOTES = '"“”„«»'
_LETTER = rf"[^{_BLANK}(){{}},={_QUOTES}]"
_WORD = rf"(?!['‘’]){_LETTER}++"
_NUMBER = r"[-+−–]?[\d.]++"
_ARROW = r"[-−–—]>|→"


def _string(followed_by: str) -> str:
    """A closing quote counts only where a value can end, so a missing one is found at once."""
    forms = (
        r'"[^"\n]*+"',
        r"[“„][^“”\n]*+[”“]",
        rf"[{_QUOTES}][^{_QUOTES}\n]*+[{_QUOTES}]",
        r"['‘’][^\n]*?['‘’]",
    )
    return rf"(?:{'|'.join(forms)})(?=[{_BLANK}{followed_by}]|{_ARROW}|\Z)"


def _pattern(**kinds: str) -> re.Pattern[str]:
    choices = "|".join(f"(?P<{name}>{form})" for name, form in kinds.items())
    return re.compile(choices, re.DOTALL | re.IGNORECASE)


_SKIP = re.compile(_GAP, re.DOTALL | re.IGNORECASE)
_STRING = _string(",(){}#/;")
_NEXT = _pattern(
    _COMMA=",",
    _OPEN=r"\(",
    _CLOSE=r"\)",
    _BEGIN=r"\{",
    _END=r"\}",
    INCLUDE=r"\#include",
    unclosed=r"/\*",
    KEY=rf"{_WORD}(?=[{_BLANK}]*+=)",
    LINK=rf"when(?![^{_BLANK}])",
    _DEFINE=rf"define(?=[{_BLANK}]++{_WORD}{_GAP}[({{])",
    CLASS=rf"{_WORD}(?={_GAP}[({{])",
    STRING=_STRING,
    WORD=rf"{_WORD}|.",
)
_EQUALS = re.compile(rf"[{_BLANK}]*+=")
_VALUE_GAP = re.compile(rf"(?:[{_BLANK}]++|(?<![=\w])(?!\#\w)(?:{_COMMENT}))*+", re.DOTALL)
_VALUE = _pattern(
    STRING=_STRING,
    quote=rf"[{_QUOTES}'‘’][^\n]*?(?=,\s*\w+\s*=|,?\s*\)\s*(?:[{{}}#]|//|\n|\Z)|,?\s*(?:\n|\Z))",
    hash=rf"\#{_LETTER}*+",
    comma=rf"{_NUMBER},\d++(?=\s*[,)])(?!\s*,\s*{_NUMBER})",
    bracketed=r"[(\[][^()\[\]=\n]*+[)\]]",
    several=rf"{_WORD}(?:[^\S\n]++(?!\#|//|/\*){_WORD}(?!\s*+[=(])|\s*+,\s*+{_NUMBER})++",
    WORD=rf"{_WORD}(?![{_BLANK}]*+=)",
)
_ANGLED = re.compile(r"<[^>\n]*>")

_LINE_GAP = re.compile(rf"(?:(?!\n)[{_BLANK}]|/\*.*?\*/|//[^\n]*|\#(?!\w)[^\n]*)*+", re.DOTALL)


def _link_pattern(signs: str) -> re.Pattern[str]:
    name = rf"[{_QUOTES}][^{_QUOTES}\n]*+[{_QUOTES}]"
    letter = rf"(?!{_ARROW})[^{_BLANK}{{}}{_QUOTES}{signs}]"
    return _pattern(
        end=r"\}|\n|\Z|(?=/\*)",
        REMARK=r"\#[^\n]*",
        _ARROW=_ARROW,
        OPERATOR=r"[<>!=]=|[=<>≠≤≥]" if signs else r"(?!)",
        STRING=_string("},#" + signs),
        # The quoted part of a name is glued to the rest: "Cube.001".grab
        WORD=rf"(?:{letter}|{name}(?=[./])|(?<=/){name})++",
        quote=rf"[{_QUOTES}][^\n}}]*",
        _BEGIN=".",
    )


_HEAD, _TAIL = _link_pattern("=<>!≠≤≥"), _link_pattern("")
_KEYWORDS = {_HEAD: {"if": "_IF", "and": "_AND"}, _TAIL: {"over": "OVER", "after": "AFTER"}}


class Line(Token):
    """A link: the word "when", and the tokens after it."""

    __slots__ = ("tokens",)
    tokens: list[Token]


def file_tokens(source: Source, diagnostics: Diagnostics) -> Iterator[Token]:
    text, at = source.text, 0
    while found := _NEXT.match(text, _after(_SKIP, text, at)):
        token, at = _token(found, source, diagnostics), found.end()
        if token.type == "unclosed":
            raise diagnostics.refuse(catalogue.OPEN_COMMENT, token)
        if token.type == "LINK":
            token = line = Line("LINK", token.text, token.start, source)
            line.tokens, at = line_tokens(source, at, len(text), diagnostics, head=True)
        yield token
        if token.type == "KEY":
            value, at = _value(token, _after(_EQUALS, text, at), diagnostics)
            yield value
        elif token.type == "INCLUDE":
            if angled := _ANGLED.match(text, _after(_SKIP, text, at)):
                value, at = (
                    Token("STRING", angled[0][1:-1], angled.start() + 1, source),
                    angled.end(),
                )
            else:
                value, at = _value(token, at, diagnostics)
            yield value


def _value(key: Token, at: int, diagnostics: Diagnostics) -> tuple[Token, int]:
    source = key.source
    found = _VALUE.match(source.text, _after(_VALUE_GAP, source.text, at))
    if not found:
        diagnostics.report(catalogue.MISSING_VALUE, key, name=key.text)
        return Token("BROKEN", "", at, source), at
    value = _token(found, source, diagnostics)
    if value.type in ("WORD", "STRING", "BROKEN"):
        return value, found.end()
    if value.type == "quote":
        diagnostics.report(catalogue.OPEN_QUOTE, value)
        value = value.part(1)
    elif value.type == "hash":
        diagnostics.report(catalogue.HASH_VALUE, value, text=value.text)
    elif value.type == "comma":
        repaired = value.text.replace(",", ".")
        diagnostics.report(catalogue.DECIMAL_COMMA, value, text=value.text, repaired=repaired)
    else:
        words = value.text.strip("()[]").replace(", ", " ")
        diagnostics.report(catalogue.NEEDS_QUOTES, value, text=words)
    value.type = "BROKEN"
    return value, found.end()


def line_tokens(
    source: Source, at: int, end: int, diagnostics: Diagnostics, head: bool
) -> tuple[list[Token], int]:
    """The tokens up to the line's end or a "}", and where that is.

    Before a link's arrow (its `head`) comparisons part words; after it only spaces do.
    """
    pattern, first = _HEAD if head else _TAIL, at
    tokens: list[Token] = []
    while True:
        gap = _LINE_GAP.match(source.text, at, end)
        found = pattern.match(source.text, gap.end() if gap else at, end)
        assert found, "some form matches anywhere"
        if found.lastgroup == "end":
            return tokens, found.start()
        token, at = _token(found, source, diagnostics), found.end()
        if at - first > 2 * MAX_VALUE:
            raise diagnostics.refuse(catalogue.TOO_LONG, token, limit=f"{MAX_VALUE:,}")
        if token.type == "WORD":
            token.type = _KEYWORDS[pattern].get(token.text.lower(), "WORD")
        elif token.type == "_ARROW":
            pattern = _TAIL
        elif token.type == "quote":
            diagnostics.report(catalogue.OPEN_QUOTE, token)
            token.type = "BROKEN"
        elif token.type == "REMARK":
            token.text = token.text.split()[0]
        tokens.append(token)


def _token(found: re.Match[str], source: Source, diagnostics: Diagnostics) -> Token:
    kind, text = found.lastgroup or "", found[0]
    if kind == "STRING":
        token = Token(kind, text[1:-1], found.start() + 1, source)
    else:
        token = Token(kind, text, found.start(), source)
    if len(token.text) > MAX_VALUE:
        raise diagnostics.refuse(catalogue.TOO_LONG, token, limit=f"{MAX_VALUE:,}")
    return token


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
