import codecs

import pytest

from playing import tone

CLEAN = """\
# Café
text(name = façade, string = "déjà vu", translate = "-1 2 3")
when start -> print "à bientôt" after 0
"""


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace(' "', " “").replace('"', "”").encode(),
        CLEAN.replace(' "', " “").replace('"', "”").encode("cp1252"),
        CLEAN.replace(" = ", "\xa0=\xa0").replace("1 2 3", "1\xa02\xa03").encode(),
        CLEAN.replace("-1", "−1").replace("->", "–>").encode(),
        CLEAN.replace("1 2 3", "1, 2, 3").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(studio, saved):
    assert studio.check(saved) == []
    play = studio.play(saved)
    assert (play["façade"].string, play["façade"].translate) == ("déjà vu", (-1, 2, 3))
    assert play.printed == ["à bientôt"]


def test_names_ignore_case_and_underscores(studio):
    play = studio.play("""
        MOVER(Name = Big_Door, end_pos = "1 0 0", DURATION = 0,) { WHEN Arrived -> Print there }
        when START -> bigdoor.Start
        """)
    assert play.printed == ["there"]


def test_names_may_be_in_any_script_or_quoted(studio):
    play = studio.play("""
        counter(name = 门) counter(name = "Cube.001") counter(name = "a b")
        when start -> 门.add
        when start -> "Cube.001".add 2
        when "Cube.001".changed if "Cube.001".value = 2 -> "a b".add 3
        """)
    assert [play[name].value for name in ("门", "Cube.001", "a b")] == [1, 2, 3]


def test_comments(studio):
    play = studio.play("""
        # light(
        // light(
        /* light(
           */ text(name = t, /* here */ string = "# // /* kept */") # gone
        when start -> print a#b http://x # gone
        when start -> print c #gone
        """)
    assert (play["t"].string, play.printed) == ("# // /* kept */", ["a#b http://x", "c"])


def test_strings_have_no_escapes_and_keep_curly_quotes(studio):
    assert studio.play('text(name = t, string = "a\\n “b”")')["t"].string == "a\\n “b”"


def test_event_message_is_a_link(studio):
    play = studio.play("""
        counter(name = n)
        world(eventMessage = "start, n, add 2", eventMessage = "start, n, add 3, 0.5")
        """)
    assert play["n"].value == 2
    assert play.wait(0.5)["n"].value == 5


def test_over_and_after_come_in_either_order(studio):
    play = studio.play("""
        counter(name = a) counter(name = b)
        when start -> a.value 10 over 1 after 1
        when start -> b.value 10 after 1 over 1
        """).wait(1.5)
    assert play["a"].value == play["b"].value == pytest.approx(5)


def test_links_end_at_a_brace(studio):
    assert studio.play(
        "node() { when activated->print a } node(){when activated -> print b}"
    ).printed == ["a", "b"]


@pytest.mark.parametrize(
    "form", ["scene(file = ROOMS\\Hall.xp)", '#include "rooms/hall.xp"', "#include rooms/hall.xp"]
)
def test_includes_find_files_from_the_file_that_names_them(studio, form):
    studio.write("rooms/bell.wav", tone())
    studio.write("rooms/hall.xp", "sound(name = bell, file = BELL.wav)\nwhen start -> bell.play")
    assert studio.play(form).times("bell.startPlaying") == [0]


def test_a_dead_model_format_gives_way_to_a_readable_one(studio):
    studio.write("castle.pfb", b"\xdb\x0c\xe0\x00")
    studio.write("castle.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    assert studio.play("object(name = c, file = castle.pfb)")["c"].file.path.name == "castle.obj"


def test_a_repeated_attribute_keeps_its_last_value(studio):
    assert studio.play("counter(name = n, value = 1, value = 2)")["n"].value == 2


def test_an_empty_scene_runs(studio):
    assert studio.play("").times("%world.start") == [0]
