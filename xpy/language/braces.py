"""Finds which brace an author forgot, by how they indented.

Counting alone blames the outermost brace, which is rarely the one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from xpy.language import catalogue
from xpy.language.diagnostics import Diagnostics
from xpy.language.source import Token

_STARTS = ("CLASS", "LINK", "INCLUDE", "_DEFINE")


@dataclass
class _Block:
    brace: Token
    indent: int
    indented: bool = False


def closing(tokens: Iterable[Token], missing: int, diagnostics: Diagnostics) -> Iterator[Token]:
    """The tokens, with `missing` more closing braces."""
    blocks: list[_Block] = []
    indent, end = 0, 0
    for token in tokens:
        gap = token.source.text[end : token.start]
        end = token.end
        if "\n" in gap and (token.type in _STARTS or token.type == "_END"):
            indent = len(gap.rpartition("\n")[2].expandtabs(4))
            while missing and blocks and _has_ended(blocks[-1], indent, token):
                missing -= 1
                yield _close(blocks.pop(), diagnostics)
            if blocks and indent > blocks[-1].indent:
                blocks[-1].indented = True
        elif blocks and token.type in _STARTS:
            blocks[-1].indented = True
        if token.type == "_BEGIN":
            blocks.append(_Block(token, indent))
        elif token.type == "_END" and blocks:
            blocks.pop()
        yield token
    while blocks:
        yield _close(blocks.pop(), diagnostics)


def _has_ended(block: _Block, indent: int, token: Token) -> bool:
    return indent < block.indent or (
        indent == block.indent and block.indented and token.type != "_END"
    )


def _close(block: _Block, diagnostics: Diagnostics) -> Token:
    diagnostics.report(catalogue.OPEN_BRACE, block.brace)
    return Token("_END", "}", block.brace.start, block.brace.source)
