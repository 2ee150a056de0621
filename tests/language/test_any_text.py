"""No text makes the parser or the checker raise, and no scene that they pass makes the world."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import needs
from playing import Play, Studio, someone, tone
from xpy.language.diagnostics import Diagnostics
from xpy.language.source import Source
from xpy.show import loading
from xpy.show.behaviors import built_in
from xpy.show.visit import Visit
from xpy.world.inspection import dump
from xpy.world.schema import schema_of

SCHEMAS = [schema_of(cls) for cls in built_in().values()]
MARKS = [*"(){}=,\"“”#$%./\\\n\t-<>!'", "//", "/*", "*/", "->", "$$", "#include ", "\0", "\ud7ff"]
WORDS = ["when ", "define ", " if ", " and ", " over ", " after ", "name", "a", "b", "1", "0 0 0"]
WORDS += ["light", "counter", "scene", "file", "scene.xp", "start", "value", "add", "eventMessage"]
VALUES = ["0", "1", "-1", "0.001", "1e9", "-1e9", "1e-300", '""', "none", "a", "b", "c", "%user"]
VALUES += ['"0 0"', '"1 2"', '"0 0 0"', '"1 2 3"', '"1e9 -1e9 1e9"', '"0 0 1 5"', '"0 0 0 0"']
VALUES += ['"-9 -9 -9 9 9 9"', "plane", "solidsphere", "tone.wav", "vase.obj", "lines.txt", "y"]
TUTORIALS = sorted((needs.ROOT / "scenes").glob("*.xp"))

soup = st.lists(st.sampled_from(MARKS + WORDS) | st.text(max_size=2), max_size=40).map("".join)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    made = Studio(tmp_path_factory.mktemp("any"))
    made.write("tone.wav", tone(0.05))
    made.write("vase.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    made.write("lines.txt", "0 0 0\n1 2 3")
    return made


def assert_well_placed(found, text):
    lines = len(re.split(r"\r\n|\r|\n", text))
    own = [each for each in found if each.file.endswith("scene.xp")]
    assert all(1 <= each.line <= lines and each.column >= 1 and each.message for each in own)
    assert not [each for each in found if each.code == "X603"]


@settings(max_examples=600)
@given(soup)
def test_any_soup_of_tokens(studio, text):
    assert_well_placed(studio.check(text.encode()), text)


@settings(max_examples=150)
@given(st.binary(max_size=60))
def test_any_bytes(studio, data):
    assert all(each.line >= 1 for each in studio.check(data))


@settings(max_examples=200)
@given(st.sampled_from(TUTORIALS), st.data())
def test_a_tutorial_with_slips_in_it(studio, path, data):
    text = path.read_text()
    for _ in range(data.draw(st.integers(1, 4))):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
        text = text[:at] + data.draw(st.sampled_from(["", *MARKS, *WORDS])) + text[at + cut :]
    assert_well_placed(studio.check(text.encode()), text)


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(st.sampled_from(["", "walk ", "expect ", "check ", "send ", "point "]), soup)
    )
)
def test_any_visit(studio, lines):
    world, diagnostics = studio.play("counter(name = a)").world, Diagnostics()
    text = "\n".join(map("".join, lines))
    steps = Visit(Source(studio.folder / "v.visit", text), diagnostics).steps(world)
    assert len(steps) <= text.count("\n") + 1


def fitting(kind, site):
    """The values that are legal for that kind."""
    return [value for value in VALUES if _reads(kind, value.strip('"'), site)] or ["a"]


def _reads(kind, text, site):
    try:
        kind.read(text, site)
    except ValueError:
        return False
    return True


@pytest.fixture(scope="module")
def site(studio):
    from xpy.world.scope import Site

    world = studio.play("node(name = a) node(name = b) path(name = c, file = lines.txt)").world
    scope = vars(world)["_scope"]
    return Site(Source(studio.folder / "scene.xp", "").whole(), scope, Diagnostics())


@settings(max_examples=300)
@given(st.data())
def test_any_legal_values_and_messages_break_no_built_in_node(studio, site, data):
    def node(name, inside):
        schema = data.draw(
            st.sampled_from([s for s in SCHEMAS if s.name not in ("scene", "script")])
        )
        chosen = data.draw(
            st.lists(st.sampled_from([None, *schema.attributes.values()]), max_size=4)
        )
        values = {a.name: value(a.kind) for a in [*schema.required, *chosen] if a}
        automatic = schema.name in ("world", "navigator", "user", "wand")
        entries = [
            f"{k} = {v}" for k, v in (values | ({} if automatic else {"name": name})).items()
        ]
        schemas[f"%{schema.name}" if automatic else name] = schema
        return f"{schema.name}({', '.join(entries)}) {{ {inside} }}"

    def value(kind):
        return data.draw(st.sampled_from(fitting(kind, site)))

    schemas = {}
    text = node("a", node("b", "object()")) + "\npath(name = c, file = lines.txt)"
    world, found = loading.check(studio.write("scene.xp", text))
    assert_well_placed(found, text)
    if world is None:
        return
    play = Play(world)
    for _ in range(8):
        name = data.draw(st.sampled_from(sorted(schemas)))
        message = data.draw(st.sampled_from(list(schemas[name].messages.values())))
        words = [value(parameter.kind) for parameter in message.parameters]
        over = "over 0.04" if message.glides and data.draw(st.booleans()) else ""
        play.send(" ".join([f"{name}.{message.name}", *words, over]))
        play.enter(
            someone(
                wand=(0, 0, data.draw(st.integers(0, 2))), buttons=data.draw(st.sets(st.just(2)))
            )
        )
    assert not [str(each) for each in play.faults if each.code == "X603"]
    assert dump(world, object)["nodes"]
