import math
import random

import numpy as np
import pytest

from devices.rig_kit import site_fixture  # noqa: F401
from playing import someone
from xpy import Axes, Inputs, Sample
from xpy.devices.gamepad import Pad
from xpy.devices.poses import OneEuro
from xpy.geometry.matrices import compose
from xpy.geometry.rotations import from_euler, from_quaternion, to_quaternion


def test_a_pose_is_the_placement_then_the_sensor_then_the_offset(site):
    site.plug()
    head = 'head = { sensor = "it:0", offset = [0.1, 0.2, 0.3], rotate = [5, 15, 25] }'
    site.serial("position = [1, 2, 3]\nrotate = [10, 20, 30]", head)
    turn = tuple((1.1 * to_quaternion(from_euler((40, 50, 60)))).tolist())
    sample = site.say(f"Pose(0, (4, 5, 6), {turn})").visitor.samples["head"]
    steps = ((1, 2, 3), (10, 20, 30)), ((4, 5, 6), (40, 50, 60)), ((0.1, 0.2, 0.3), (5, 15, 25))
    a, b, c = (compose(place, from_euler(angles)) for place, angles in steps)
    assert compose(sample.position, from_quaternion(sample.orientation)) == pytest.approx(a @ b @ c)


def test_what_the_rig_lacks_is_left_to_the_desktop_or_the_visit(site):
    site.plug()
    site.serial(roles='head = "it:0"\ntail = "it:1"').say(
        "Pose(0, (1, 1, 1))", "Pose(1, (2, 2, 2))"
    )
    given = someone(head=(0, 0, 9), wand=(3, 3, 3), buttons=[4], axes=Axes(forward=1))
    site.step(inputs=Inputs(visitors=(given,)))
    assert [site.at(role)[0] for role in ("head", "tail", "wand")] == [1, 2, 3]
    assert (site.visitor.buttons, site.visitor.axes.forward) == ({4}, 1)
    assert site.step(inputs=Inputs(visitors=())).visitor is None


def test_one_sensor_out_of_view_is_lost_at_once(site):
    site.plug()
    site.serial(roles='head = "it:0"\nbody = "it:1"').say(
        "Pose(0, (1, 1, 1))", "Pose(1, (2, 2, 2))"
    )
    assert (site.say("Hidden(1)").visitor.lost, site.at("body")) == ({"body"}, (2, 2, 2))


def test_a_sensor_that_is_never_sent_is_named(site):
    site.plug()
    site.serial(roles='head = "it:7"')
    for _ in range(30):
        site.say("Pose(1, (0, 0, 0))", seconds=0.2)
    assert site.said == ['it: the head is to be "it:7", but it has sent only 1']


def test_a_tap_between_two_steps_lasts_one_step(site):
    site.plug()
    site.serial(roles='wand = "it:0"').say(
        "Buttons(0, {1})", "Buttons(0, set())", "Buttons(5, {3})"
    )
    assert (site.visitor.buttons, site.channels["it buttons"]) == ({1}, (1, 3))
    assert (site.step().visitor.buttons, site.channels["it buttons"]) == (set(), (3,))


def test_buttons_and_axes_are_mapped(site):
    site.plug()
    keys = "buttons = [3, 0, 1]\naxes = { rise = -1, turn = 2, forward = 9 }\ndead_zone = 0.2"
    site.serial(roles=f'[roles.wand]\nsensor = "it:0"\n{keys}')
    site.say("Buttons(None, {2, 3})", "Sticks(None, (0.6, 0.1))")
    assert site.visitor.buttons == {1}
    assert site.visitor.axes == pytest.approx(Axes(rise=-0.5))


def test_a_gamepad_gives_a_tracked_wand_its_controls(site, monkeypatch):
    pads = [Pad(move=(0.5, 1), look=(1, 0), buttons=frozenset({2}))]
    monkeypatch.setattr("xpy.devices.gamepad.Gamepads.poll", lambda _: pads[0])
    site.plug()
    pad = '[[device]]\nname = "pad"\ntype = "gamepad"'
    site.serial(pad, 'wand = { sensor = "it:0", controls = "pad" }').say("Pose(0, (1, 2, 3))")
    assert (site.at("wand"), site.visitor.buttons) == ((1, 2, 3), {2})
    assert site.visitor.axes == Axes(0.5, 1, -1)
    pads[0] = None
    assert (site.step().visitor.buttons, site.visitor.axes) == (set(), Axes())
    assert "no gamepad" in site.said[0]


def test_smoothing_begins_anew_where_a_lost_sensor_is_found(site):
    site.plug()
    site.serial(roles='head = { sensor = "it:0", smoothing = 1, responsiveness = 0 }')
    site.say("Pose(0, (0, 0, 0))").say("Pose(0, (1, 0, 0))")
    assert site.at()[0] == pytest.approx(1 - math.exp(-math.tau * 0.05))
    assert site.say("Hidden(0)").say("Pose(0, (5, 0, 0))").at() == (5, 0, 0)


def test_one_euro_calms_a_still_sensor_and_keeps_up_with_a_quick_one():
    chance, smooth, times = random.Random(0), OneEuro(1, 20), np.arange(240) / 120
    still = [smooth(Sample((chance.gauss(0, 0.001), 0, 0)), t).position[0] for t in times]
    assert np.std(still[60:]) < 0.0003
    lags = [t - smooth(Sample((t, 0, 0)), 2 + t).position[0] for t in times]
    assert 0 < lags[-1] < 0.01


def test_one_euro_takes_q_and_minus_q_for_one_turn():
    smooth, turn = OneEuro(1, 20), np.array([0.5, 0.5, 0.5, 0.5])
    for count in range(9):
        shown = smooth(Sample((0, 0, 0), tuple(turn * (-1) ** count)), count / 60)
        assert shown.orientation == pytest.approx(turn)
