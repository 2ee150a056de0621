import pytest

from xpy.world import post
from xpy.world.inputs import TICKS_PER_SECOND


def test_undelayed_messages_arrive_in_the_same_frame_first_in_first_out(studio):
    play = studio.play("""
        counter(name = a) { when changed -> print caused }
        when start -> a.add
        when start -> print second
        """)
    assert play.printed == ["second", "caused"]


def test_a_delay_arrives_in_the_first_frame_at_or_after_its_time(studio):
    play = studio.play("when start -> print a after 0.5\nwhen start -> print b after 0.501").wait(1)
    assert play.times("%world.print") == [0.5, 0.5167]


def test_ties_keep_their_order_and_come_before_what_they_cause(studio):
    play = studio.play("""
        counter(name = n) { when changed -> print caused }
        when start -> n.add after 1
        when start -> print b after 1
        when start -> print c after 1
        """).wait(1)
    assert play.printed == ["b", "c", "caused"]


@pytest.mark.parametrize("rate", [7, 60, 144])
def test_a_chain_of_delays_does_not_drift_at_any_frame_rate(studio, rate):
    play = studio.play("counter(name = n) { when changed -> add after 0.07 }\nwhen start -> n.add")
    for _ in range(7 * rate):
        play.step(TICKS_PER_SECOND // rate)
    assert play["n"].value == 101


def test_a_delayed_message_arrives_though_its_link_has_fallen_asleep(studio):
    play = studio.play("switch(name = s) { node() { when activated -> print late after 1 } }")
    assert play.send("s.off").wait(1).printed == ["late"]


def test_data_goes_into_arguments_quotes_and_timing(studio):
    play = studio.play("""
        transform(name = t) text(name = sign)
        counter(name = n) {
            when changed -> t.translate 0 $value 1
            when changed -> sign.string "$value for $$1, $user"
            when changed -> print late after $value
        }
        """)
    play.send("n.set 1.5").wait(2)
    assert (play["t"].translate, play["sign"].string) == ((0, 1.5, 1), "1.5 for $1, visitor")
    assert play.times("n.print") == [1.5]


def test_text_from_an_event_is_never_read_as_part_of_the_link(studio):
    play = studio.play(
        'chance(name = c, outcomes = "$user->quit") { when picked -> print $outcome }'
    )
    assert play.send("c.pick").printed == ["$user->quit"]


def test_data_that_does_not_fit_is_reported_once_at_its_link(studio):
    play = studio.play("""\
        object(name = o)
        counter(name = n) { when changed -> o.opacity $value }
        """)
    play.send("n.set 0.5", "n.set 2", "n.set 3")
    assert ([(each.code, each.line) for each in play.faults], play["o"].opacity) == (
        [("X301", 2)],
        0.5,
    )


@pytest.mark.parametrize(
    ("test", "passes"),
    [
        ("$value = 3", True),
        ("$value != 3", False),
        ("$value<3", False),
        ("$value <= 3", True),
        ("$value > 2.5 and $value < 3.5", True),
        ("$value > 2.5 and $value > 3.5", False),
        ("value >= 3", True),
        ("$value > other.value", True),
        ("other.value = $value", False),
        ("lamp.on = yes", True),
        ("lamp.color = red", True),
        ('lamp.color != "1 0 0"', False),
        ("other.goal = none", True),
        ("other.goal > 1", False),
        ("sign.string = HELLO", True),
        ("$user = visitor", True),
    ],
)
def test_tests(studio, test, passes):
    play = studio.play(f"""
        counter(name = other, value = 1) light(name = lamp, color = red) text(name = sign, string = Hello)
        counter(name = n) {{ when changed if {test} -> print yes }}
        """)
    assert play.send("n.set 3").printed == ["yes"] * passes


def test_a_loop_is_cut_reported_once_with_its_links_and_the_show_goes_on(studio):
    play = studio.play("""\
        counter(name = a) { when changed -> b.add }
        counter(name = b) { when changed -> a.add }
        when start -> a.add
        when start -> print later after 0.1
        """)
    play.send("a.add").wait(0.1)
    (fault,) = play.faults
    assert fault.code == "X601"
    assert "a.changed -> b.add" in fault.message and "scene.xp:2" in fault.message
    assert "scene.xp:3" not in fault.message
    assert play.printed == ["later"]


def test_a_loop_that_multiplies_is_cut_and_spares_other_messages(studio):
    play = studio.play("""
        counter(name = a) {
            when changed -> add
            when changed -> add
            when changed if $value = 40000 -> print spared
        }
        """)
    play.world.tracing = False
    play.send("a.add")
    assert ([each.code for each in play.faults], play.printed) == (["X601"], ["spared"])
    before = play["a"].value
    assert play.send("a.add")["a"].value - before < 2100


def test_a_loop_of_tiny_delays_is_cut(studio):
    play = studio.play("counter(name = a) { when changed -> add after 1e-12 }")
    play.world.tracing = False
    assert [each.code for each in play.send("a.add").wait(0.05).faults] == ["X601"]


def test_a_loop_that_a_test_ends_and_a_long_chain_are_left_alone(studio):
    chain = "".join(
        f"counter(name = c{n}) {{ when changed -> c{n + 1}.add }}\n" for n in range(2500)
    )
    play = studio.play(chain + "counter(name = c2500) { when changed if $value < 400 -> add }")
    assert (play.send("c0.add")["c2500"].value, play.faults) == (400, [])


def test_too_many_waiting_messages_switch_off_their_links_until_a_restart(studio, monkeypatch):
    monkeypatch.setattr(post, "MAX_WAITING", 500)
    play = studio.play("""
        counter(name = n) {
            when changed -> add after 0.1
            when changed -> add after 0.1
        }
        when start -> print spared after 3
        """)
    play.send("n.add").wait(3)
    assert ([each.code for each in play.faults], play.printed) == (["X602"], ["spared"])
    assert play.send("%world.resetTree", "n.add").wait(0.1)["n"].value == 3


def test_an_attribute_glides_evenly_and_ends_exactly(studio):
    play = studio.play("light(name = l, color = black)").send("l.color 1 0.5 0 over 2")
    assert play.wait(0.5)["l"].color == pytest.approx((0.25, 0.125, 0))
    assert play.wait(1.5)["l"].color == (1, 0.5, 0)


def test_a_glide_makes_a_full_turn(studio):
    play = studio.play('transform(name = t) { point(name = p, position = "1 0 0") }')
    play.send("t.rotate 0 0 360 over 2").wait(1)
    assert play["p"].world_position == pytest.approx((-1, 0, 0))


def test_a_new_value_or_glide_takes_over_from_where_it_is(studio):
    play = studio.play("counter(name = a) counter(name = b)")
    play.send("a.value 10 over 1", "b.value 10 over 1").wait(0.5).send(
        "a.value 1", "b.value 0 over 1"
    )
    assert (play.wait(0.5)["a"].value, play["b"].value) == (1, pytest.approx(2.5))


def test_a_bad_message_from_outside_is_a_diagnostic_each_time(studio):
    play = studio.play("counter(name = n)").send("n.ad", "n.ad", "", "n.add 1 2")
    assert [each.code for each in play.faults] == ["X205", "X205", "X111", "X303"]
