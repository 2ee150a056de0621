import pytest

from playing import tone


def test_five_mistakes_get_five_diagnostics(studio):
    found = studio.check("""\
        ligth(position = "1 1 2")
        object(shape = box, colour = red)
        mover(name = door, endPos = "1,5 0 0")
        userTrigger(sphere = "0 4 1.7 1") {
            when enter -> dor.start
            when exit -> door.revers
        }
        """)
    assert [(each.line, each.column, each.code) for each in found] == [
        (1, 1, "X201"),
        (2, 21, "X202"),
        (3, 30, "X302"),
        (5, 19, "X203"),
        (6, 23, "X205"),
    ]
    repairs = ["light", "color", "1.5 0 0", "door", "reverse"]
    assert all(f'"{repair}"' in each.message for repair, each in zip(repairs, found, strict=True))


def test_slips_of_punctuation_do_not_hide_later_mistakes(studio):
    found = studio.check("""\
        object(shape = box size = 2)
        light(color = "1 0 0)
        light(color = #ff8800)
        switch(name = room {
            object(shape = cube)
        }
        when start -> room.of
        """)
    codes = ["X107", "X102", "X110", "X103", "X301", "X205"]
    assert [(each.line, each.code) for each in found] == list(
        zip((1, 2, 3, 4, 5, 7), codes, strict=True)
    )


def test_the_line_is_shown_with_a_mark(studio):
    assert str(studio.mistake("mover(name = door)\nwhen start -> dor.start")).endswith(
        'scene.xp:2:15: error X203: no node is named "dor". Did you mean "door"?\n'
        "    2 | when start -> dor.start\n"
        "      |               ^^^"
    )


def test_an_unclosed_brace_points_at_where_it_opened(studio):
    found = studio.mistake("""\
        switch() {
            transform() {
                light()
        }
        light()
        """)
    assert (found.code, found.line) == ("X104", 2)


@pytest.mark.parametrize(
    ("scene", "code", "hint"),
    [
        ("when start -> navigator.disable", "X203", '"%navigator"'),
        ("light()\nwhen start -> light.off", "X203", "name = ..."),
        (
            "define a() { light(name = bulb) }\na(name = x)\nwhen start -> bulb.off",
            "X203",
            '"x/bulb"',
        ),
        ("define a() { light(name = bulb) }\na()\nwhen start -> bulb.off", "X203", "private"),
        ("mover(name = door)\nuserTrigger() { when enter -> start }", "X205", '"door.start"'),
        ("mover(name = door)\nwhen start -> door.arrived", "X205", "is an event"),
        ("mover(name = door)\nwhen door.start -> print x", "X204", "is a message"),
        ("mover(name = door)\nwhen start -> door start", "X205", '"door."'),
        ("mover(name = door)\nwhen start -> door.start in 2", "X303", '"after SECONDS"'),
        ('object(position = "1 2 3")', "X202", '"translate"'),
        ('userTrigger(translate = "1 2 3")', "X202", '"sphere"'),
        ("object(shape = spere)", "X301", '"sphere"'),
        ("object(color = ornage)", "X301", '"orange"'),
        ('object(color = "255 128 0")', "X307", '"1 0.5 0"'),
        ("object(opacity = 2)", "X301", "from 0 to 1"),
        ("object(opacity = nan)", "X301", "a number"),
        ('object(translate = "1e99 0 0")', "X301", "limit"),
        ("when start -> print x after -1", "X301", "0 or more"),
        ("when start -> %navigator.teleport 1 2", "X301", "three numbers"),
        ("when start -> %navigator.teleport", "X303", "position"),
        ("counter(name = n)\nuserTrigger() { when enter -> n.add $user }", "X301", "a visitor"),
        ("counter() { when changed -> %navigator.teleport $value }", "X301", "a number"),
        ("counter() { when changed if $value > many -> reset }", "X301", "a number"),
        ("counter(name = n)\nwhen start if n.valeu > 1 -> print x", "X202", '"value"'),
        ("light(name = l)\nwhen start if l.color > red -> print x", "X305", "= and !="),
        ("counter() { when changed -> add #2\n}", "X110", '"#2"'),
        ("selector(name = s) { node(name = one) }\nwhen start -> s.select onw", "X306", '"one"'),
        ("selector(initChild = two) { node(name = one) }", "X306", "It has one"),
        ("light(name = l)\npathFollower(path = l)", "X301", "That is a light"),
        ("define a(size) { object(size = $size) }\na()", "X210", '"size = ..."'),
        ("define a(size = 1) { object(size = $sise) }\na()", "X209", '"$size"'),
        ("define a(size = 1) { object(size = $size) }\na(sise = 2)", "X202", '"size"'),
        ("object(name = %a)", "X306", "automatic"),
        ("cube()", "X201", '"object(shape = box)"'),
        ("text(text = hi)", "X202", '"string"'),
        ("object() { when button1 -> reset }", "X204", "pointAtTrigger"),
        ("mover() { object(name = a) }\nwhen start -> a.reverse", "X205", "mover around it"),
        ("light(name = a)\nwhen start -> a.on, a.off", "X205", "one message"),
        ("when start => print x", "X111", '"->"'),
        ("path() { point() }", "X306", "two points"),
    ],
)
def test_hints_guess_the_intent(studio, scene, code, hint):
    (found,) = [each for each in studio.check(scene) if each.code != "X211"]
    assert (found.code, hint in found.message) == (code, True), found.message


def test_a_bad_parameter_is_reported_where_it_is_given(studio):
    found = studio.mistake("define a(tint = red) { light(color = $tint) }\na()\na(tint = 7)")
    assert (found.line, found.code) == (3, "X301")


def test_a_mistake_in_a_define_is_reported_once(studio):
    assert studio.mistake("define a() { ligth() }\na()\na()\na()").line == 1


def test_a_mistake_in_a_define_that_is_never_used_is_reported(studio):
    found = studio.check(
        "define a(size, tint = red) {\n  ligth()\n  object(size = $size, colr = 1)\n}"
    )
    assert [(each.line, each.code) for each in found] == [(2, "X201"), (3, "X202")]


def test_an_unknown_class_brings_no_train_of_errors(studio):
    assert studio.mistake("mvoer(name = a, x = 1) { when arrived -> start }\nwhen start -> a.start")


@pytest.mark.parametrize("node", ["object", "sound"])
@pytest.mark.parametrize("content", [None, b"", b"RIFF\x00\x01\x02glTF nonsense"])
def test_a_missing_empty_or_damaged_file_is_named(studio, node, content):
    name = {"object": "vase.glb", "sound": "bell.wav"}[node]
    if content is not None:
        studio.write(name, content)
    found = studio.mistake(f"light()\n{node}(file = {name})")
    assert (found.line, found.code) == (2, "X401" if content is None else "X402")
    assert name in found.message


def test_a_missing_file_is_guessed_at(studio):
    studio.write("sounds/bell.wav", tone())
    assert '"sounds/bell.wav"' in studio.mistake("sound(file = bell.wav)").message


def test_a_mistake_in_an_included_file_names_that_file(studio):
    studio.write("rooms/hall.xp", "light()\nligth()")
    found = studio.mistake("scene(file = rooms/hall.xp)")
    assert (found.file.endswith("hall.xp"), found.line) == (True, 2)


def test_a_file_that_includes_itself_through_a_parameter_is_refused(studio):
    found = studio.check("define room(f) { scene(file = $f) }\nroom(f = scene.xp)")
    assert [each.code for each in found] in (["X404"], ["X405"])


def test_a_value_that_doubles_at_each_level_is_refused(studio):
    levels = "".join(f'define d{n}(s) {{ d{n + 1}(s = "$s$s") }}\n' for n in range(60))
    found = studio.mistake(levels + "define d60(s) { text(string = $s) }\nd0(s = ab)")
    assert found.code == "X503"


def test_a_file_past_the_limit_of_size_is_refused(studio):
    assert "32 MB" in studio.mistake(b"#" * (32 * 2**20 + 1)).message


def test_control_characters_do_not_reach_the_terminal(studio):
    assert "\x1b" not in str(studio.mistake('object(shape = "\x1b[2J")'))
