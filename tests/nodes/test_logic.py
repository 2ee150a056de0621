from collections import Counter

import pytest

from xpy import Lamp, Quit


def test_a_counter_reaches_its_goal_each_time_it_comes_up_to_it(studio):
    play = studio.play("counter(name = n, goal = 2)")
    play.send("n.add", "n.add", "n.add", "n.set 0", "n.set 0", "n.value 5", "n.add -3")
    assert [each.args for each in play.happened("n.changed")] == [[1], [2], [3], [0], [5], [2]]
    assert [each.args for each in play.happened("n.reached")] == [[2], [5]]


def test_ten_tenths_reach_one(studio):
    assert studio.play("counter(name = n, goal = 1)").send(*["n.add 0.1"] * 10).times(
        "n.reached"
    ) == [0]


def test_chance_follows_its_weights(studio):
    play = studio.play('chance(name = c, outcomes = "win lose never", weights = "1 3 0")')
    picks = Counter(each.args[0] for each in play.send(*["c.pick"] * 800).happened("c.picked"))
    assert (set(picks), picks["win"]) == ({"win", "lose"}, pytest.approx(200, abs=40))


def test_a_switch_fires_only_when_it_changes(studio):
    play = studio.play("switch(name = s) { node() { when s.switchOff -> print heard } }")
    play.send("s.on", "s.toggle", "s.off", "s.toggle")
    assert (len(play.times("s.switchOn")), play.printed) == (1, ["heard"])


def test_a_flasher_makes_its_frequency_of_whole_flashes(studio):
    play = studio.play("flasher(name = f, frequency = 2)").wait(1).send("f.deactivate").wait(1)
    assert (play.times("f.switchOff"), play.times("f.switchOn")) == ([0.25, 0.75], [0.5, 1])
    assert play.send("f.activate").wait(0.3).times("f.switchOff")[2:] == [2.25]


def test_a_selector_given_a_wrong_name_as_it_runs_complains_and_goes_on(studio):
    play = studio.play("""\
        selector(name = s, initChild = b) { node(name = a) node(name = b) }
        chance(name = c, outcomes = z) { when picked -> s.select $outcome }
        """)
    assert [(each.code, each.line) for each in play.send("c.pick").faults] == [("X306", 2)]
    assert (play["s"].selected, play.send("s.select a")["s"].selected) == ("b", "a")


SCRIPT = """\
    # The opening.
    0.5 print one
    0   n.add 2   // first
    1   print "two words"
    Encore:
    0.25 print again
    0.25 call encore
    """


def test_a_script_sends_each_line_at_its_time(studio):
    studio.write("s.txt", SCRIPT)
    play = studio.play("counter(name = n) script(name = s, file = s.txt)").send("s.execute").wait(2)
    assert (play.printed, play.times("s.print"), play["n"].value) == (
        ["one", "two words"],
        [0.5, 1],
        2,
    )
    assert play.times("s.finished") == [1]
    assert play.send("s.call encore").wait(0.6).send("s.stop").wait(1).times("s.print")[2:] == [
        2.25,
        2.5,
    ]


def test_a_script_finishes_after_its_last_message_has_arrived(studio):
    studio.write("s.txt", "1 print last")
    play = studio.play("script(name = s, file = s.txt) { when finished -> print done }")
    play.send("s.execute").wait(1)
    assert [each.name for each in play.frame.records if hasattr(each, "kind")][:2] == [
        "print",
        "finished",
    ]


def test_a_script_is_checked_like_links(studio):
    studio.write("s.txt", "0 lamp.of\nsoon lamp.on\na:\na:\n1 call b\n2")
    found = studio.check("light(name = lamp) script(file = s.txt)")
    assert all(each.file.endswith("s.txt") for each in found)
    codes = [(1, "X205"), (2, "X301"), (4, "X306"), (5, "X306"), (6, "X111")]
    assert [(each.line, each.code) for each in found] == codes


def test_lights(studio):
    play = studio.play(
        'light(name = a, pos = "1 2 3") light(name = b, position = "0 0 2 1", on = 0)'
    )
    assert [(p.item.position, p.item.directional) for p in play.frame.all(Lamp)] == [
        ((1, 2, 3), True)
    ]
    (lit,) = play.send("a.off", "b.toggle", "b.setDiffuse 1 0 0", "b.setAmbient blue").frame.all(
        Lamp
    )
    assert (lit.item.directional, lit.item.color, lit.item.ambient) == (False, (1, 0, 0), (0, 0, 1))


def test_a_scene_with_no_light_has_daylight(studio):
    lamps = [
        len(studio.play(s).frame.all(Lamp)) for s in ("", "light(on = 0)", "world(daylight = 0)")
    ]
    assert lamps == [1, 0, 0]


def test_the_world_s_surroundings(studio):
    play = studio.play('world(skyColor = "#0000ff", clip = "0.1 50", fog = 20)')
    around = play.send("%world.fade 1 over 2").wait(1).frame.surroundings
    assert (around.sky_color, around.clip, around.fog, around.fade) == (
        (0, 0, 1),
        (0.1, 50),
        (0, 20),
        0.5,
    )
    assert play.send("%world.fog none over 1").wait(0.5).frame.surroundings.fog[1] > 20
    assert play.wait(0.5).frame.surroundings.fog is None
    assert play.send("%world.fog 2 9 over 1").wait(1).frame.surroundings.fog == (2, 9)
    assert Quit() in play.send("%world.quit").frame.records
