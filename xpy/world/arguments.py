"""Shares out the words after a message among its parameters."""

from collections.abc import Sequence

from xpy.language import catalogue
from xpy.language.source import Token
from xpy.world.events import Getter
from xpy.world.kinds import Kind
from xpy.world.phrases import Phrase, Phrasing, Reported, is_text
from xpy.world.schema import Parameter


def read_arguments(
    phrasing: Phrasing,
    name: Token,
    parameters: Sequence[Parameter],
    words: Sequence[Token],
    remark: Token | None = None,
    joined: bool = False,
) -> list[Getter]:
    """With `joined`, a single parameter takes all the words. Raises Reported."""
    left = [phrasing.phrase(word) for word in words]
    groups: list[tuple[Parameter, list[Phrase]]] = []
    for parameter in parameters:
        while left:
            count = len(left) if joined else _taken(parameter.kind, left)
            groups.append((parameter, left[:count]))
            left = left[count:]
            if not parameter.repeats:
                break
    has_room = len(groups) < len(parameters) or bool(parameters and parameters[-1].repeats)
    if (
        remark
        and has_room
        and not (groups and groups[-1][0].repeats and not remark.text[1].isdigit())
    ):
        phrasing.diagnostics.report(catalogue.HASH_VALUE, remark, text=remark.text)
        raise Reported
    if left or len(groups) < sum(parameter.required for parameter in parameters):
        spaced = left and groups and is_text(groups[-1][0].kind)
        hint = "Text with spaces in it needs quotes." if spaced else ""
        if left and left[0].text in ("in", "for", "during", "wait", "delay"):
            hint = 'A delay is written "after SECONDS", and a glide "over SECONDS".'
        facts = {"name": name.text, "wanted": usage(parameters), "given": _given(words)}
        at = words[-len(left)] if left else name
        phrasing.diagnostics.report(catalogue.ARGUMENT_COUNT, at, hint, **facts)
        raise Reported
    return [
        phrasing.value(it.kind, phrases, f'"{name.text}"' if joined else _label(it, name))
        for it, phrases in groups
    ]


def usage(parameters: Sequence[Parameter]) -> str:
    if not parameters:
        return "no arguments"
    described = (
        f"{'' if it.required else 'perhaps '}{it.name} ({it.kind.wanted})" for it in parameters
    )
    return ", then ".join(described)


def _label(parameter: Parameter, name: Token) -> str:
    return f'the {parameter.name} of "{name.text}"'


def _given(words: Sequence[Token]) -> str:
    return f'"{" ".join(word.text for word in words)}"' if words else "none"


def _taken(kind: Kind, phrases: Sequence[Phrase]) -> int:
    """A vector may be one quoted argument, one field, a colour's name, or several numbers."""
    first = phrases[0]
    text = (first.text or "").strip()
    whole = len(text.replace(",", " ").split()) > 1 or (first.field and first.field.kind.words > 1)
    named = kind.glides and text[:1] and (text[0].isalpha() or text[0] == "#")
    return 1 if whole or named else min(kind.words, len(phrases))
