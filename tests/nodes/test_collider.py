import pytest

from playing import someone

BALL = """
mover(name = m, startPos = "0 -9 0", endPos = "0 9 0", duration = {seconds}) {{
    collider(name = c, {more}) {{
        object(shape = sphere, size = 0.2)
        when hit -> print hit $other
        when parted -> print parted $other
    }}
}}
object(name = far, size = "2 0.01 2", translate = "0 4 0")
transform(name = near) {{ object(size = "2 0.01 2", translate = "0 3 0") }}
"""


@pytest.mark.parametrize("seconds", [3, 0.02])
def test_it_names_what_it_meets_in_order_at_any_speed(studio, seconds):
    play = studio.play(BALL.format(seconds=seconds, more="")).step().send("m.start").wait(3.1)
    assert [line for line in play.printed if "hit" in line] == ["hit near", "hit far"]
    assert [line for line in play.printed if "parted" in line] == ["parted near", "parted far"]


@pytest.mark.parametrize(("more", "said"), [("with = far", "hit far"), ("once = 1", "hit near")])
def test_it_can_be_choosy(studio, more, said):
    play = studio.play(BALL.format(seconds=1, more=more)).send("m.start").wait(1.1)
    assert [line for line in play.printed if "hit" in line] == [said]


def test_a_jump_passes_through_nothing(studio):
    play = studio.play(BALL.format(seconds=1, more="")).wait(0.1)
    assert play.send("m.translate 0 18 0").wait(0.1).send("m.reset").wait(0.1).printed == []


def test_something_fast_is_felt_by_a_collider_that_stands_still(studio):
    play = studio.play("""
        collider(name = c) { object(size = "1 0.01 1") }
        mover(name = bullet, startPos = "0 -50 0", endPos = "0 50 0", duration = 0.05) {
            object(size = 0.02)
        }""")
    assert [h.args for h in play.step().send("bullet.start").wait(0.1).happened("c.hit")] == [
        ["bullet"]
    ]


def test_it_goes_by_true_shape_and_by_holes(studio):
    play = studio.play("""
        object(name = ball, shape = sphere, size = 2, wall = 1)
        cutter(name = k, size = 0.5)
        transform(name = t, translate = "0.8 0.8 0.8") { collider(name = c) { object(size = 0.2) } }""")
    assert play["c"].touching == 0
    assert play.send("t.translate 0 0 0")["c"].touching == 1
    assert play.send("k.blast")["c"].touching == 0


def test_volumes_feel_objects_and_each_other_and_links_can_use_the_other_party(studio):
    play = studio.play("""
        wand() { collider(name = tip, sphere = "0 0 0 0.1") { when hit if $other = cup -> $other.print ouch } }
        object(name = cup, translate = "0 2 1")
        collider(name = zone, box = "3 0 0 4 1 2")""")
    assert play.enter(someone(wand=(0, 1.45, 1))).printed == ["ouch"]
    play.enter(someone(wand=(3.5, 0.5, 1)))
    assert [h.args for h in play.happened("zone.hit")] == [["tip"]]
    assert [h.args for h in play.happened("tip.hit")] == [["cup"], ["zone"]]


def test_what_sleeps_is_not_felt(studio):
    play = studio.play("switch(name = s) { object(name = a) }\ncollider(name = c) { object() }")
    assert play.send("s.off").happened("c.parted")[0].args == ["a"]
    assert len(play.send("s.on").happened("c.hit")) == 2


def test_one_with_no_shape_is_a_mistake(studio):
    assert "needs objects" in studio.mistake("collider()").message
