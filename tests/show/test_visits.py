import json

import pytest

SCENE = """
    counter(name = n) light(name = lamp)
    object(name = vase, translate = "0 1 1", grabbable = 1)
    userTrigger(name = porch, sphere = "0 4 1.7 1") { when enter -> n.add 2 after 1 }
    """


def final(studio, steps, scene=SCENE, **options):
    path = studio.folder / "dump.json"
    assert studio.visit(scene, steps, dump=path, **options) == 0
    return json.loads(path.read_text())


@pytest.mark.parametrize(
    ("steps", "time", "head"),
    [
        ("wait 0.5", 0.5, [0, 0, 1.7]),
        ("stand 1 2 3\nstand 4 5", 0, [4, 5, 4.7]),
        ("walk 0 2.8", 2, [0, 2.8, 1.7]),
        ("turn 135\nwalk 3 -4 over 1", 1, [3, -4, 1.7]),
        ("send %navigator.disable\nwalk 0 1.4", 1, [0, 0, 1.7]),
        ("send %navigator.fly\nwalk 0 0 1.4", 1, [0, 0, 3.1]),
        ("wave 1\nleave\narrive\nclick 1", 1 + 2 / 60, [0, 0, 1.7]),
    ],
)
def test_steps_take_their_time_and_move_the_visitor(studio, steps, time, head):
    dumped = final(studio, steps)
    assert dumped["time"] == pytest.approx(time)
    assert dumped["nodes"]["%user"]["position"] == pytest.approx(head)


def test_a_walk_in_feet_keeps_its_pace(studio):
    assert final(studio, "walk 0 45.93", units="feet")["time"] == 10


def test_the_wand_goes_to_a_place_in_the_world_and_then_with_the_visitor(studio):
    dumped = final(studio, "turn 90\nstand 1 1\nreach 0.3 6 1.2\nstand 2 1")
    assert dumped["nodes"]["%wand"]["position"] == pytest.approx([1.3, 6, 1.2])


@pytest.mark.parametrize(
    "steps",
    [
        "stand 0 4\nexpect porch.enter\nexpect n.add 2 within 1\nexpect n.changed 2",
        "stand 0 4\nwait 2\nexpect porch.enter\nexpect n.add",
        "stand 0 4\nnever n.add for 0.9\nnever n.add 3\nwait 1",
        "send lamp.color 1 0 0\nexpect lamp.color red\ncheck lamp.color = red",
        'send print "a b" c\nexpect print a b c',
        "send vase.grab\nexpect message vase.grab\nexpect event vase.grab",
        "stand 0 4\nleave\nexpect porch.exit\narrive\nexpect porch.enter",
        "stand 0 4\nexpect porch.enter\nnever porch.enter for 1\nsend n.add\nnever n.add",
        "SEND %world.quit\nwait 100\ncheck n.value = 0  # a comment",
    ],
)
def test_expectations_that_hold(studio, steps):
    assert studio.visit(SCENE, steps) == 0


@pytest.mark.parametrize(
    ("steps", "line", "said"),
    [
        ("stand 0 4\nexpect n.add within 0.9", 2, "n.add did not happen within 0.9 s"),
        ("stand 0 4\nexpect n.add 3 within 2", 2, 'It came with "2"'),
        ("stand 0 4\nexpect n.add within 1\nexpect porch.enter", 3, "did not happen"),
        ("stand 0 4\nexpect porch.enter\nexpect porch.enter", 3, "did not happen"),
        ("stand 0 4\nnever n.add for 1", 2, "n.add happened, at 1 s"),
        ("never porch.enter\nwait 1\nstand 0 4", 1, "porch.enter happened"),
        ("stand 0 4\nnever n.add for 0.5\nnever porch.enter for 1", 3, "porch.enter happened"),
        ("send n.add\nnever n.changed", 2, "n.changed happened"),
        ("check n.value = 0 and lamp.on = 0", 1, 'lamp.on is "1"'),
        ("check n.value >= 3", 1, 'n.value is "0"'),
        ("send %world.quit\nexpect n.add within 5", 2, "did not happen"),
        ("wait 1\nwlak 0 4", 2, 'Did you mean "walk"?'),
        ("wait soon", 1, "needs a number"),
        ("wait 1e8", 1, "from 0 to 86400"),
        ("walk 1e9 0", 1, "limit"),
        ("stand 1,5 2", 1, "decimal comma"),
        ("expect vase.grab", 1, "both an event and a message"),
        ("expect porch.entre", 1, 'Did you mean "enter"?'),
        ("never prch.enter", 1, 'Did you mean "porch"?'),
        ("send n.add many", 1, "needs a number"),
        ("point lmap", 1, 'Did you mean "lamp"?'),
        ("leave now", 1, "nothing follows"),
    ],
)
def test_failures_and_mistakes_name_their_line(studio, capsys, steps, line, said):
    assert studio.visit(SCENE, steps) == 1
    first = capsys.readouterr().err.split("\n")[0]
    assert f"v.visit:{line}:" in first and said in first


def test_seconds_outlast_a_visit_and_never_holds_to_the_end(studio):
    assert final(studio, "wait 1", seconds=2.5)["time"] == 2.5
    assert studio.visit(SCENE, "stand 0 4\nnever n.add", seconds=2) == 1


def test_seconds_cut_a_visit_short_with_a_warning(studio, capsys):
    assert final(studio, "wait 5\ncheck n.value = 9", seconds=1)["time"] == 1
    assert "before the visit did" in capsys.readouterr().err


def test_a_visit_s_seed_gives_way_to_the_flag(studio, capsys):
    outcomes = " ".join(map(str, range(1000)))
    scene = f'chance(name = c, outcomes = "{outcomes}") {{ when picked -> print $outcome }}'
    for steps, seed in (("seed 5", None), ("", 5), ("seed 5", 6)):
        studio.visit(scene, f"{steps}\nsend c.pick", seed=seed)
    first, second, third = capsys.readouterr().out.split()
    assert first == second != third
