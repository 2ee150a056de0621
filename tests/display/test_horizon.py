"""The frame-rate fog's controller, against made-up frame costs on a clock that the test owns."""

from math import ceil

import numpy as np
import pytest

from xpy.display.horizon import Horizon, limits_of, rolled_in
from xpy.world.frame import Surroundings

LIMITS = (10, 1000)
# How the frame ends: at once; at the screen's refresh, which is seen as waiting; or unseen.
SCREENS = ["free", "vsync", "hidden vsync"]


def forest(distance, density=1):
    """At 100 it takes a sixtieth of a second."""
    return (0.2 + 0.8 * density * (distance / 100) ** 2) / 60


class Show:
    def __init__(self, screen, target=60, noise=0.03):
        self.horizon, self.screen, self.target, self.noise = Horizon(), screen, target, noise
        self.random = np.random.default_rng(0)
        self.distance = self.horizon.update(0, 0, target, LIMITS)

    def run(self, seconds, cost, limits=LIMITS):
        """Each frame's distance and length."""
        frames = []
        while seconds > 0:
            work = length = cost(self.distance) * self.random.lognormal(0, self.noise)
            if self.screen != "free":
                length = ceil(work * 60) / 60
            frames.append((self.distance, length))
            seen = length if self.screen == "hidden vsync" else work
            self.distance = self.horizon.update(length, seen, self.target, limits)
            seconds -= length
        return np.array(frames).T


def turns(distances):
    steps = np.sign(np.diff(distances))
    return np.count_nonzero(np.diff(steps[steps != 0]))


@pytest.mark.parametrize("target", [60, 45, 30, 10])
@pytest.mark.parametrize("screen", SCREENS)
def test_it_reaches_the_rate_wastes_little_distance_and_does_not_hunt(screen, target):
    show = Show(screen, target)
    show.run(90, forest)
    distances, lengths = show.run(120, forest)
    allowed = 1 / target if screen == "free" else 60 // target / 60
    assert 1 / lengths.mean() > 0.97 * target
    assert forest(distances.mean()) > 0.7 * allowed
    assert distances.max() / distances.min() < 1.15
    assert turns(distances) <= 6


@pytest.mark.parametrize("screen", SCREENS)
def test_it_rolls_in_at_a_corner_and_out_again(screen):
    show = Show(screen)
    show.run(60, forest)
    distances, lengths = show.run(3, lambda distance: forest(distance, 9))
    assert lengths[-30:].mean() < 1.04 / 60
    assert distances.min() > 20
    assert abs(np.diff(np.log(distances))).max() < 0.2
    distances, _ = show.run(20 if screen == "hidden vsync" else 4, lambda d: forest(d, 0.25))
    assert distances[-1] > 150


def test_the_greater_the_shortfall_the_faster_it_rolls():
    a, b, c = (Show("free").run(1, lambda _, t=t: t)[0][-1] for t in (0.018, 0.024, 0.03))
    assert 1000 > a > 1.1 * b > 1.2 * c


@pytest.mark.parametrize("screen", SCREENS)
def test_hitches_move_nothing(screen):
    show = Show(screen)
    costs = iter([0.005] * 100 + ([0.5] + [0.005] * 40 + [0.1, 0.2] + [0.005] * 40) * 99)
    assert set(show.run(20, lambda _: next(costs))[0]) == {1000}


@pytest.mark.parametrize(
    ("screen", "target", "cost"),
    [("vsync", 120, 0.004), ("hidden vsync", 120, 0.004), ("free", 60, 0.04), ("vsync", 60, 0.04)],
)
def test_it_gives_the_distance_back_when_that_does_not_help(screen, target, cost):
    show = Show(screen, target)
    assert show.run(40, lambda _: cost)[0].min() == pytest.approx(10)
    assert set(show.run(120, lambda _: cost)[0]) == {1000}


def test_a_target_above_the_screens_rate_gets_the_screens():
    show = Show("vsync", 90)
    show.run(60, forest)
    distances, lengths = show.run(60, forest)
    assert lengths.mean() < 1.03 / 60
    assert 80 < distances.min() <= distances.max() < 105


def test_the_target_holds_again_once_a_fixed_cost_is_gone():
    show = Show("free")
    show.run(40, lambda distance: 0.05 + forest(distance))
    show.run(10, forest)
    assert show.run(10, forest)[1].mean() < 1.04 / 60


def test_it_keeps_within_limits_that_change():
    show = Show("free")
    assert show.run(60, lambda distance: distance / 300)[0].min() == pytest.approx(10)
    assert show.run(1, forest, (50, 60))[0][1:].min() >= 50
    assert show.run(20, lambda _: 0.001, (5, 20))[0][1:].max() == 20
    assert show.run(0.1, lambda _: 0.001, (5, 500))[0][1] == 500


def test_the_scenes_own_fog_and_far_plane_bound_it():
    assert limits_of(Surroundings(fog=(5, 70))) == (10, 70)
    assert limits_of(Surroundings(fog=(5, 70), fog_color=(1, 1, 1), clip=(1, 300))) == (10, 300)
    assert limits_of(Surroundings(clip=(1, 4))) == (4, 4)


def test_fog_rolls_in_without_a_jump():
    assert rolled_in(Surroundings(fog=(20, 80)), 40).fog == (10, 40)
    assert rolled_in(Surroundings(fog=(20, 80)), 80).fog == (20, 80)
    assert rolled_in(Surroundings(), 999).fog[0] > 995
    assert rolled_in(Surroundings(), 50) == Surroundings(fog=(30, 50), clip=(0.05, 50))
