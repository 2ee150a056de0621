import pytest

from playing import someone
from xpy.world.inputs import Axes


def test_a_fast_hand_is_not_missed_and_zones_come_in_order(studio):
    play = studio.play("""
        define gate(y) {
            wandTrigger(box = "-1 $y 0 1 ${y}.01 2") {
                when enter -> print in $y
                when exit -> print out $y
            }
        }
        gate(y = 3) gate(y = 2)
        """)
    assert play.enter(someone(wand=(0, 9, 1))).printed == ["in 2", "out 2", "in 3", "out 3"]


def test_a_teleport_is_not_a_movement_but_a_dash_is(studio):
    play = studio.play('navigator(speed = 600) userTrigger(name = u, sphere = "0 5 1.7 1")')
    play.send("%navigator.teleport 0 10 0").step().send("%navigator.translate 0 0 0").step()
    assert play.times("u.enter") == []
    assert len(play.enter(someone(axes=Axes(forward=1))).times("u.enter")) == 1


def test_a_volume_is_in_its_parent_s_frame_and_may_come_to_the_visitor(studio):
    play = studio.play("""
        mover(startPos = "10 0 0", duration = 10, active = 1, scale = 2) {
            userTrigger(name = u, sphere = "0 0 0.85 1.0001")
        }
        """)
    assert play.wait(9).times("u.enter") == [8]


def test_a_volume_can_glide(studio):
    play = studio.play('userTrigger(name = u, sphere = "0 4 1.7 0")').send(
        "u.sphere 0 4 1.7 8 over 2"
    )
    assert play.wait(2).times("u.enter") == [1]


def test_a_trigger_with_no_volume_covers_all_space(studio):
    play = (
        studio.play("wandTrigger(name = w)").enter(someone(buttons=[3], stand=(1e6, 0, 0))).wait(1)
    )
    assert (play.times("w.enter"), len(play.times("w.button3"))) == ([0], 1)


def test_buttons_fire_only_inside(studio):
    play = studio.play('wandTrigger(name = w, sphere = "0 2 1 0.2")')
    play.enter(someone(buttons=[1])).enter(someone(wand=(0, 2, 1), buttons=[1]))
    assert play.times("w.button1") == []
    assert len(play.enter(someone()).enter(someone(buttons=[1])).times("w.button1")) == 1


def test_once_and_enable(studio):
    play = studio.play('userTrigger(name = u, sphere = "0 4 1.7 1", once = 1)')
    for y in (4, 0, 4, 0):
        play.enter(someone(stand=(0, y, 0)))
    assert (len(play.times("u.enter")), len(play.times("u.exit"))) == (1, 1)
    assert len(play.send("u.enable").enter(someone(stand=(0, 4, 0))).times("u.enter")) == 2


def test_a_disabled_trigger_is_silent_and_enabling_finds_whoever_is_inside(studio):
    play = studio.play("userTrigger(name = u, initState = off)").wait(1).send("u.enable").wait(1)
    play.send("u.disable").wait(1)
    assert (play.times("u.enter"), play.times("u.exit")) == ([1], [])


def test_pointing_at_a_volume_within_a_distance(studio):
    scene = 'pointAtTrigger(name = p, sphere = "3 9 2 0.5", distance = 5)'
    steps = """
        point p
        never p.start for 0.1
        stand 3 5
        point p
        expect p.start
        click 4
        expect p.button4
        turn 90
        expect p.stop
        """
    assert studio.visit(scene, steps) == 0


def test_pointing_at_the_very_shape_of_the_children(studio):
    scene = 'pointAtTrigger(name = p) { switch(name = s) { object(shape = sphere, size = 2, translate = "0 5 1") } }'
    steps = """
        reach 0.9 0 1.9     # through the corner of its box
        expect p.stop
        never p.start for 0.1
        reach 0.5 0 1.5
        expect p.start
        send s.off
        expect p.stop
        """
    assert studio.visit(scene, steps) == 0


def test_a_timer_waits_for_start_repeats_without_drift_and_can_be_called_off(studio):
    play = studio.play("timeTrigger(name = t, time = 0.11, repeat = 1)").wait(1).send("t.start")
    times = play.wait(11).send("t.stop").wait(1).times("t.timesUp")
    assert (len(times), times[0], times[-1]) == (100, 1.1167, 12)


def test_starting_a_timer_again_begins_again(studio):
    play = studio.play("timeTrigger(name = t)").send("t.start").wait(0.5).send("t.start").wait(2)
    assert play.times("t.timesUp") == [1.5]
    assert play.send("t.start", "t.disable", "t.start").wait(2).times("t.timesUp") == [1.5]


def test_distance_between_two_nodes(studio):
    play = studio.play("""
        mover(name = m, startPos = "-4 0 0", endPos = "4 0 0", duration = 8, active = 1)
        point(name = p)
        distanceTrigger(name = d, from = m, to = p, distance = 1.001)
        """)
    play.enter(someone(), someone("bo")).wait(8)
    assert (play.times("d.near"), play.times("d.far")) == ([3], [pytest.approx(5.0167)])


def test_distance_to_each_visitor(studio):
    play = studio.play("""
        transform(translate = "0 5 1.7") {
            distanceTrigger() { when near -> print near $user
                when far -> print far $user }
        }
        """)
    there = {"stand": (0, 5, 0)}
    play.enter(someone("ann"), someone("bo", **there)).enter(someone("ann", **there), someone("bo"))
    assert play.enter(someone("ann")).printed == ["near bo", "near ann", "far bo"]
