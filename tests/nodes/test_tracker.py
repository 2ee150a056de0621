import math

import numpy as np
import pytest

from playing import someone
from xpy import Sample, VisitorInput

QUARTER = (math.sqrt(0.5), 0, 0, math.sqrt(0.5))
HAND = 'tracker(name = hand, role = left_hand) { transform(name = tip, translate = "0 1 0") }'


def holding(position, orientation=(1, 0, 0, 0), **more):
    return VisitorInput(samples={"left_hand": Sample(position, orientation)}, **more)


def test_it_carries_its_children(studio):
    play = studio.play(HAND).enter(holding((1, 2, 3), QUARTER))
    assert play["hand"].world_position == pytest.approx((1, 2, 3))
    assert play["tip"].world_position == pytest.approx((0, 2, 3))


def test_it_is_in_the_room_wherever_it_is_written_and_never_a_step_behind(studio):
    play = studio.play(f'spinner() {{ transform(translate = "5 0 0", scale = 2) {{ {HAND} }} }}')
    play.enter(holding((1, 2, 3), stand=(10, 0, 0), turn=90))
    play.enter(holding((1, 2, 3), axes=someone().axes._replace(forward=1))).wait(0.2)
    room = play["%navigator"].world_matrix
    assert room[0, 3] < 9.7
    assert play["hand"].world_position == pytest.approx((room @ (1, 2, 3, 1))[:3])
    assert play["hand"].world_matrix[:3, :3] == pytest.approx(2 * room[:3, :3])


def test_metres_become_the_scenes_units(studio):
    play = studio.play(HAND, units="feet").enter(holding((0.3048, 0, 0)))
    assert play["hand"].world_position == pytest.approx((1, 0, 0))


def test_it_holds_the_last_pose_while_lost_and_says_so_once(studio):
    play = studio.play(HAND).wait(0.5)
    assert (play["hand"].tracked, play.times("hand.found")) == (False, [])
    play.enter(holding((1, 2, 3))).enter(VisitorInput(lost=frozenset({"left_hand"}))).wait(0.5)
    assert play["hand"].world_position == pytest.approx((1, 2, 3))
    assert (play["hand"].tracked, len(play.times("hand.lost"))) == (False, 1)
    play.enter(holding((4, 5, 6))).wait(0.5)
    assert (play["hand"].tracked, len(play.times("hand.found"))) == (True, 2)


def test_a_pose_that_is_not_numbers_or_a_parent_of_no_size_harms_nothing(studio):
    play = studio.play(f"{HAND} transform(scale = 0) {{ tracker(role = left_hand) }}")
    play.enter(holding((1, 2, 3))).enter(holding((math.nan, 0, 0)))
    assert play["hand"].world_position == pytest.approx((1, 2, 3))
    play.enter(holding((1, 2, 3), (0, 0, 0, 0)))
    assert np.isfinite(play["tip"].world_matrix).all() and play.faults == []


def test_it_is_back_on_the_hand_after_a_reset(studio):
    play = studio.play(HAND).enter(holding((1, 2, 3))).send("%world.resetTree").step()
    assert play["hand"].world_position == pytest.approx((1, 2, 3))
    assert play["hand"].tracked


def test_with_no_rig_a_visit_moves_it(studio):
    visit = "wave 0.5\nexpect hand.found\ncheck hand.tracked = 1"
    assert studio.visit(HAND, visit) == 0
