import pytest

from playing import someone
from xpy.world.inputs import Axes


def test_two_visitors_trip_one_trigger_separately(studio):
    play = studio.play("""
        userTrigger(name = porch, sphere = "0 4 1.7 1") {
            when enter -> print $user in
            when exit -> print $user out
        }
        """)
    inside, outside = (0, 4, 0), (0, 0, 0)
    for ann, bo in ((outside, outside), (inside, outside), (inside, inside), (outside, inside)):
        play.enter(someone("ann", stand=ann), someone("bo", stand=bo))
    play.enter(someone("ann"))
    assert play.printed == ["ann in", "bo in", "ann out", "bo out"]
    assert [each.user for each in play.happened("porch.enter")] == ["ann", "bo"]


def test_the_navigator_is_that_of_whoever_caused_the_message(studio):
    play = studio.play("""
        timeTrigger(name = t, time = 0.5) { when timesUp -> %navigator.teleport 9 9 0 after 0.5 }
        userTrigger(sphere = "0 4 1.7 1") { when enter -> t.start }
        """)
    play.enter(someone("ann"), someone("bo", stand=(0, 4, 0))).enter(someone("ann"), someone("bo"))
    assert [visitor.feet for visitor in play.wait(1).world.visitors] == [(0, 0, 0), (9, 9, 0)]
    assert [presence.name for presence in play.frame.visitors] == ["ann", "bo"]


def test_a_later_visitor_has_the_file_s_navigator_and_its_links(studio):
    play = studio.play(
        'navigator(speed = 6, translate = "1 0 0") { when activated -> print $user }'
    )
    play.enter(someone(), someone("bo", axes=Axes(forward=1)))
    assert play.world.visitors[1].feet == pytest.approx((1, 0.1, 0))
    assert play.printed == ["visitor", "bo"]


def test_each_visitor_holds_their_own_object_and_drops_it_on_leaving(studio):
    play = studio.play("""
        object(name = a, size = 0.2, translate = "1 0 1", grabbable = 1)
        object(name = b, size = 0.2, translate = "2 0 1", grabbable = 1)
        """)

    def hold(name, at):
        return someone(name, wand=at, buttons=[2])

    play.enter(hold("ann", (1, 0, 1)), hold("bo", (2, 0, 1)), hold("cy", (1, 0, 1)))
    play.enter(hold("ann", (1, 1, 1)), hold("bo", (2, 0, 2)), hold("cy", (5, 5, 5)))
    play.enter(hold("ann", (1, 1, 1))).wait(0.1)
    assert (play["a"].world_position, play["b"].world_position) == ((1, 1, 1), (2, 0, 2))
    assert (play["a"].held, play["b"].held, len(play.world.nodes)) == (True, False, 9)


def test_with_nobody_there_the_scene_runs_and_nothing_is_tripped(studio):
    play = studio.play("userTrigger(name = u)").enter().wait(1).send("u.enable").enter(someone())
    assert (len(play.times("u.enter")), len(play.times("u.exit")), play.faults) == (2, 1, [])
