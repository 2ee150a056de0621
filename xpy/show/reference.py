"""Describes classes of node, from their declarations, as Markdown."""

import inspect
from collections.abc import Iterable, Iterator, Sequence

from xpy.language.names import camel_case
from xpy.world.declarations import Attribute, Event, State
from xpy.world.kinds import spell
from xpy.world.node import Node
from xpy.world.schema import Message, Schema, schema_of


def index(classes: Iterable[type[Node]]) -> str:
    rows = [(f"[`{s.name}`](#{s.name.lower()})", _summary(s)) for s in _sorted(classes)]
    return table(("Node", "What it is"), rows)


def pages(classes: Sequence[type[Node]]) -> str:
    return "\n\n".join(page(schema.cls, classes) for schema in _sorted(classes))


def page(cls: type[Node], documented: Sequence[type[Node]]) -> str:
    """What it inherits from another of the `documented` classes is left to that one's page."""
    schema = schema_of(cls)
    base = next((each for each in cls.__mro__[1:] if each in documented), None)
    inherited = schema_of(base) if base else None
    parts = [f"## {schema.name}", inspect.cleandoc(cls.__doc__ or "")]
    if inherited:
        parts.append(f"It also has all that [`{inherited.name}`](#{inherited.name.lower()}) has.")
    for heading, rows in (
        (("Attribute", "Takes", "Default", "Meaning"), _attributes(schema, inherited)),
        (("Message", "Does"), _messages(schema, inherited)),
        (("Event", "Fires when"), _events(schema, inherited)),
        (("For tests", "Holds"), _states(schema, inherited)),
    ):
        parts.append(table(heading, list(rows)))
    return "\n\n".join(filter(None, parts))


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows] if rows else []
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _sorted(classes: Iterable[type[Node]]) -> list[Schema]:
    return sorted(map(schema_of, classes), key=lambda schema: schema.name.lower())


def _summary(schema: Schema) -> str:
    return inspect.cleandoc(schema.cls.__doc__ or "").split("\n\n")[0]


def _attributes(schema: Schema, inherited: Schema | None) -> Iterator[Sequence[str]]:
    old = set(inherited.attributes.values()) if inherited else set()
    for it in dict.fromkeys(schema.attributes.values()):
        if it not in old:
            names = " or ".join(f"`{name}`" for name in (it.name, *it.aliases))
            meaning = f"{it.doc} It cannot change." if it.fixed else it.doc
            yield names, it.kind.wanted, _default(schema, it), meaning


def _default(schema: Schema, attribute: Attribute) -> str:
    if attribute.required:
        return "must be given"
    text = spell(attribute.show(schema.fresh({})[attribute.python_name]))
    return f'`"{text}"`' if " " in text or not text else f"`{text}`"


def _messages(schema: Schema, inherited: Schema | None) -> Iterator[Sequence[str]]:
    old = {(it.name, it.doc) for it in inherited.messages.values()} if inherited else set()
    for it in schema.messages.values():
        if not it.setter and (it.name, it.doc) not in old:
            yield f"`{_usage(it)}`", it.doc


def _usage(message: Message) -> str:
    words = [message.name]
    for parameter in message.parameters:
        word = parameter.name.upper() + "..." * parameter.repeats
        words.append(word if parameter.required else f"[{word}]")
    return " ".join(words) + " [over SECONDS]" * message.glides


def _events(schema: Schema, inherited: Schema | None) -> Iterator[Sequence[str]]:
    for it in schema.events.values():
        if not inherited or it not in inherited.events.values():
            yield f"`{it.name}`{_fields(it)}", it.doc


def _fields(event: Event) -> str:
    names = [*map(camel_case, event.fields), *["user"] * event.carries_user]
    return f" with {', '.join(f'`${name}`' for name in names)}" if names else ""


def _states(schema: Schema, inherited: Schema | None) -> Iterator[Sequence[str]]:
    for it in schema.values.values():
        if isinstance(it, State) and (not inherited or it not in inherited.values.values()):
            yield f"`{it.name}`", it.doc
