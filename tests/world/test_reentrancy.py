"""Behaviours that change the tree while it is changing, or hand the world nonsense."""

import numpy as np
import pytest

from playing import someone
from xpy import Lamp
from xpy.world.inputs import TICKS_PER_SECOND


def codes(play):
    return [each.code for each in play.faults]


def test_a_node_may_remove_itself_as_it_falls_asleep(studio):
    studio.behavior("""
        class Spark(Transform):
            def sleep(self):
                self.print("out")
                self.remove()
        class Fire(Node):
            def wake(self): self.spawn(Spark, translate=(1, 0, 0))
        """)
    play = studio.play("switch(name = s) { fire(name = f) }").send("s.off", "s.on").step()
    assert (play.printed, codes(play)) == (["out"], [])
    assert [child.world_position for child in play["f"].children] == [(1, 0, 0)]


@pytest.mark.parametrize(
    "body",
    [
        "def setup(self): self.spawn(Endless)",
        "def setup(self): self.reset()",
        "def setup(self): self.world.restart()",
        "def wake(self): self.parent.off()\n    def sleep(self): self.parent.on()",
    ],
)
def test_endless_recursion_disables_its_node_alone(studio, body):
    studio.behavior(f"class Endless(Node):\n    {body}")
    play = studio.play("switch() { endless() } object()\nwhen start -> print on")
    assert (codes(play), play.printed, play.drawn) == (["X603"], ["on"], 1)


def test_hooks_that_change_switches_leave_all_as_the_switches_say(studio):
    studio.behavior("""
        from xpy.nodes import Object
        class Stubborn(Node):
            def sleep(self): self.parent.on()
        class Litter(Node):
            def sleep(self): self.spawn(Object)
        class Meddler(Node):
            def setup(self): self.world.find("c").off()
        """)
    play = studio.play("""
        switch(name = a) { stubborn(name = stays) } switch(name = b) { litter() }
        switch(name = c) { object() } meddler(name = m)
        """)
    play.send("a.off", "b.off", "c.on", "m.reset")
    assert (play["stays"].awake, play.drawn, codes(play)) == (True, 0, [])


def test_a_batch_may_remove_its_nodes_without_moving_others(studio):
    studio.behavior("""
        class Mote(Transform):
            @classmethod
            def update_all(cls, batch, dt):
                for node in batch.nodes:
                    node.remove()
                    node.parent.spawn(Transform)
                batch.set_offset((0, 0, 50))
        class Cloud(Node):
            @message
            def puff(self): self.spawn(Mote)
        """)
    play = studio.play("cloud(name = c)").send("c.puff").step().send("c.puff").step()
    assert [child.world_position for child in play["c"].children] == [(0, 0, 0)] * 2


@pytest.mark.parametrize(
    "slip",
    [
        "self.publish(Lamp(position='up'))",
        "self.publish(Voice('bell.ogg', 0, 1))",
        "self.publish(Surroundings(fog=3))",
        "self.publish(Overlay(None))",
        "self.draw(Model((shape('box'),)))",
        "self.sense('head', Box((0, 0), (1, 1)))",
    ],
)
def test_what_would_break_an_output_is_the_behaviour_s_fault(studio, slip):
    studio.behavior(f"class Slip(Node):\n    def setup(self): {slip}")
    assert codes(studio.play("slip()").step()) == ["X603"]


def test_a_published_colour_may_be_a_name(studio):
    studio.behavior("class Red(Node):\n    def setup(self): self.publish(Lamp(color='red'))")
    assert studio.play("world(daylight = 0) red()").frame.all(Lamp)[0].item.color == (1, 0, 0)


def test_the_node_whose_watcher_fails_is_the_one_disabled_and_each_fault_is_told(studio):
    studio.behavior("""
        class Touchy(Node):
            n: int = attribute(0, "")
            @watch("n")
            def look(self):
                assert self.n != 1
                assert self.n != 2
        class Poker(Node):
            @message
            def poke(self, n: int):
                self.world.find("t").n = n
                self.print("poked")
        """)
    play = studio.play("touchy(name = t) poker(name = p)").send("p.poke 1", "t.reset", "p.poke 2")
    assert ([each.column for each in play.faults], play.printed) == ([1, 1], ["poked"] * 2)


def test_values_have_their_annotated_types_and_are_not_shared(studio):
    studio.behavior("""
        import numpy as np
        class Holder(Node):
            array: np.ndarray = attribute((1, 2), "")
            numbers: list[float] = attribute([1], "")
            pair: tuple[int, int] = attribute((1, 2), "")
            deck: list = state(None)
            def check(self, checker): self.deck = [1, 2, 3]
        """)
    play = studio.play("holder(name = a) holder(name = b)").send("a.array 3 4 over 1").wait(0.5)
    a, b = play["a"], play["b"]
    assert np.array_equal(a.array * 2, [4, 6]) and type(a.pair[0]) is int
    a.numbers.append(2)
    a.deck.pop()
    assert (b.numbers, play.send("a.reset")["a"].deck, codes(play)) == ([1], [1, 2, 3], [])


def test_sibling_files_share_their_classes(studio):
    studio.behavior("class Fish(Node): ...", "fish")
    studio.behavior(
        "from fish import Fish\nclass Cat(Node):\n    prey: Fish = attribute(..., '')", "cat"
    )
    assert studio.check("fish(name = f) cat(prey = f)") == []


def test_a_spawned_node_is_checked_and_its_parent_can_listen_to_it(studio):
    studio.behavior("""
        from xpy.nodes import DistanceTrigger
        class Guard(Transform):
            def setup(self):
                self.listen(self.spawn(DistanceTrigger).near, lambda: self.print("halt", self.visitor))
        """)
    play = studio.play('guard(name = g, translate = "0 9 1.7")').send("g.reset").step()
    assert play.printed == []
    assert play.enter(someone(stand=(0, 9, 0))).printed == ["halt visitor"]


def test_extending_an_idle_built_in_still_updates(studio):
    studio.behavior("""
        from xpy import nodes
        class Door(nodes.Mover):
            steps = state(0)
            def update(self, dt): self.steps += 1
        """)
    assert studio.play("door(name = d)").wait(0.5)["d"].steps == 30


def test_a_loop_of_restarts_is_cut_by_the_work_that_it_does(studio):
    play = studio.play("node() " * 2000 + "\nwhen start -> resetTree")
    assert (codes(play), len(play.times("%world.start")) < 30) == (["X601"], True)


def test_a_long_step_full_of_timers_is_no_loop(studio):
    play = studio.play("flasher(frequency = 1000) " * 60)
    play.world.tracing = False
    assert codes(play.step(TICKS_PER_SECOND)) == []


def test_a_newcomer_does_not_inherit_from_the_last_visitor(studio):
    play = studio.play("object(name = o)")
    play.send(
        "%navigator.teleport 5 5 0", "%navigator.disable", "%navigator.teleport 9 9 0 after 1"
    )
    play.send("o.grab").enter(someone("bo")).step()
    assert not play["o"].held
    for name in ("bo", "cy"):
        play.enter().step().enter(someone(name)).wait(1)
        assert (play.world.visitor.feet, play["%navigator"].enabled) == ((0, 0, 0), True)


def test_a_selector_s_reset_ends_the_old_state_first(studio):
    play = studio.play("""
        selector(name = s) {
            node() { when activated -> print in }
            node() { when deactivated -> print out }
        }
        """)
    assert play.send("s.next", "s.reset").printed == ["in", "out", "in"]


def test_a_spinner_stopped_on_a_whole_turn_is_straight(studio):
    play = studio.play("spinner(name = s) { when activated -> stop after 1 }").wait(2)
    assert np.allclose(play["s"].world_matrix, np.eye(4))
