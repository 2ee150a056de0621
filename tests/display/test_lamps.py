import numpy as np
import pytest

from display.stage import AHEAD, BLACK, at, model, near
from xpy.display.lamps import MOST_LAMPS
from xpy.display.view import View
from xpy.geometry.colors import to_linear, to_srgb
from xpy.geometry.matrices import compose
from xpy.geometry.rotations import about
from xpy.world.frame import Lamp, Placed


@pytest.fixture
def lit(stage, see):
    """The picture of a matte white wall, lit by these lamps alone."""
    stage.add(model(roughness=1), scale=2)
    return lambda *lamps: see(*lamps, ambient=BLACK)


def bulb(position=(0, 0, 0), **options):
    return Lamp(position, directional=False, **options)


def test_a_white_light_shows_a_matte_surface_in_its_own_color(stage, see):
    stage.add(model(), color=(0.8, 0.5, 0.4))
    assert near(at(see(Lamp((0, -1, 0)), ambient=BLACK)), (204, 128, 102), 16)


def test_light_follows_the_cosine_its_color_and_its_intensity(lit):
    slanted = Lamp((3**0.5, -1, 0), color=(1, 0.5, 0), intensity=0.8)
    assert near(at(lit(slanted)), to_srgb(to_linear([1, 0.5, 0]) * 0.4) * 255, 4)
    assert lit(Lamp((0, 1, 0))).max() == lit().max() == 0


def test_ambient_light_is_srgb_and_lamps_add_to_it(stage, see):
    def both_sides(*lamps):
        views = AHEAD, View(compose((0, 2, 0), about((0, 0, 1), 180)), 90)
        return np.mean([at(see(*lamps, view=view, ambient=(0.45,) * 3)) for view in views], axis=0)

    stage.add(model(two_sided=True))
    assert near(both_sides(), 115, 4)
    assert near(both_sides(Lamp(intensity=0, ambient=(0.45, 0, 0))), (158, 115, 115), 4)


def test_ambient_light_shows_form(stage, see):
    stage.add(model("sphere"))
    assert at(see(), 0, 0.4)[0] > at(see(), 0, -0.4)[0] + 10


@pytest.mark.parametrize("heading", [0, 45, 90, 135, 180, 225, 270, 315])
def test_ambient_light_shows_the_corner_of_a_box(stage, see, heading):
    stage.add(model("box"), (0, 0, 0), turn=about((0, 0, 1), heading))
    toward_corner = about((0, 0, 1), heading + 45)
    picture = see(view=View(compose(toward_corner @ (0, -1.5, 0), toward_corner), 90))
    assert abs(at(picture, -0.2)[0] - at(picture, 0.2)[0]) >= 5


def test_light_past_full_brightness_keeps_form_and_hue(lit):
    levels = [at(lit(Lamp((0, -1, 0), intensity=power)))[0] for power in (0.9, 1.2, 2, 50)]
    assert levels[0] < levels[1] < levels[2] < levels[3] == 255
    red, green, _ = at(lit(Lamp((0, -1, 0), color=(1, 0.6, 0), intensity=3)))
    assert red > 245
    assert green < 200


def test_a_lamp_fades_to_nothing_at_its_range(lit):
    picture = lit(bulb((0, 0.8, 0), range=0.7))
    levels = [at(picture, x)[0] for x in (0, 0.2, 0.4, 0.7)]
    assert levels[0] > levels[1] > levels[2] > levels[3] == 0
    assert at(lit(bulb((0, -500, 0))))[0] > 240


def test_a_beam_ends_at_its_spread_and_narrows_with_its_exponent(lit):
    wide = lit(bulb(spot_direction=(0, 1, 0), spot_spread=30))
    assert at(wide, 0.45)[0] > 220
    assert at(wide, 0.62) == BLACK
    narrow = lit(bulb(spot_direction=(0, 1, 0), spot_spread=30, spot_exponent=20))
    assert near(at(narrow), at(wide))
    assert at(narrow, 0.45)[0] < 120


def test_a_lamp_moves_and_turns_with_its_node(lit):
    matrix = compose((0.5, 0, 0), about((1, 0, 0), 90), 3)
    picture = lit(Placed(1, bulb(spot_spread=10), matrix))
    assert at(picture, 0.5)[0] > 240
    assert at(picture) == BLACK
    assert at(lit(Placed(1, Lamp((0, 0, 1)), matrix)))[0] > 240


def test_a_lamp_with_no_direction_spoils_nothing(lit):
    sun = Lamp((0, -1, 0), intensity=0.5)
    assert near(lit(sun, Placed(1, Lamp(), compose(scale=0)), Lamp((0, 0, 0))), lit(sun), 1)


def test_past_the_limit_the_nearest_lamps_shine_and_there_is_one_warning(stage, fresh):
    warnings = []
    display = fresh(warn=warnings.append)
    stage.add(model(roughness=1), scale=2)
    close = [bulb(color=(0, 1, 0), intensity=0.5 / MOST_LAMPS)] * MOST_LAMPS
    distant = [bulb((0, -50, 0), color=(1, 0, 0), intensity=0.5 / MOST_LAMPS)] * 5
    display.draw(stage.frame(*close, ambient=BLACK), AHEAD)
    expected = display.picture()
    assert near(at(expected), (0, 186, 0))
    assert not warnings
    for _ in range(2):
        display.draw(stage.frame(*distant, *close, ambient=BLACK), AHEAD)
    assert np.array_equal(display.picture(), expected)
    assert len(warnings) == 1
    assert f"{MOST_LAMPS + 5} lights" in warnings[0]
