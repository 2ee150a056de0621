import numpy as np
import pytest

from display.stage import AHEAD, BLACK, BLUE, GREEN, RED, SIDE, WHITE, at, image, near, unlit
from xpy.display.view import View
from xpy.geometry.colors import to_srgb
from xpy.geometry.matrices import IDENTITY, compose
from xpy.geometry.rotations import about
from xpy.world.frame import Overlay

GRADIENT = {"sky_color": (0, 0.2, 1), "horizon_color": (1, 0.8, 0.6)}
COMPASS = image(np.repeat([[WHITE, RED, RED, GREEN, GREEN, BLUE, BLUE, WHITE]] * 4, 4, axis=1))


def facing(left=0, up=0, field_of_view=60):
    return View(compose(rotation=about((0, 0, 1), left) @ about((1, 0, 0), up)), field_of_view)


def test_a_flat_sky_is_exactly_its_color(see):
    assert (see(sky_color=(0.2, 0.4, 0.8)) == (51, 102, 204)).all()


def test_the_sky_shades_from_the_horizon_to_overhead(see):
    assert near(at(see(view=facing(up=90), **GRADIENT)), (0, 51, 255))
    picture = see(**GRADIENT)
    assert near(picture[SIDE // 2 :], (255, 204, 153), 1)
    assert (np.diff(picture[: SIDE // 2, SIDE // 2, 0].astype(int)) >= 0).all()
    assert 40 < picture[SIDE // 4, SIDE // 2, 0] < 200


@pytest.mark.parametrize("distance", [1, 990])
def test_the_sky_is_behind_solid_things_and_shows_through_glass(stage, see, distance):
    stage.add(unlit(), (-distance / 20, distance, 0), distance / 20, BLACK)
    stage.add(unlit(), (distance / 20, distance, 0), distance / 20, BLACK, alpha=0.5)
    picture = see(panorama=image([[WHITE]]), view=facing(field_of_view=12))
    assert near([at(picture, x)[0] for x in (-0.5, 0, 0.5)], (0, 255, to_srgb(0.5) * 255))


def test_a_faint_gradient_has_no_bands(see):
    picture = see(
        sky_color=(0.1, 0.1, 0.1), horizon_color=(0.11, 0.11, 0.11), view=facing(0, 15, 30)
    )
    assert np.abs(np.diff(picture[..., 0].mean(axis=1))).max() < 0.3


@pytest.mark.parametrize(("left", "color"), [(0, GREEN), (90, RED), (-90, BLUE), (180, WHITE)])
def test_a_panorama_has_y_in_its_middle_and_no_seam(see, left, color):
    assert near(see(panorama=COMPASS, view=facing(left + 0.3, field_of_view=40)), color)


def test_a_panorama_has_its_top_row_overhead(see):
    halves = image([[RED] * 8] * 2 + [[BLUE] * 8] * 2)
    assert [at(see(panorama=halves, view=facing(up=up))) for up in (90, -90)] == [RED, BLUE]


@pytest.mark.parametrize(("distance", "share"), [(1, 0), (4, 0.25), (8, 0.75), (20, 1)])
def test_fog_thickens_evenly_with_distance(stage, see, distance, share):
    stage.add(unlit(), (0, distance, 0), distance, (1, 0, 0))
    picture = see(fog=(2, 10), fog_color=(0, 1, 0))
    assert near(at(picture), np.array([1 - share, share, 0]) * 255, 10)
    assert at(picture, 0.9) == BLACK


def test_fog_does_not_change_when_the_head_turns(stage, see):
    stage.add(unlit(), (0, 6, 0), 2)
    turned = see(fog=(2, 10), view=facing(np.degrees(np.arctan(0.75)), field_of_view=90))
    assert near(at(turned, 0.75), at(see(fog=(2, 10))))


@pytest.mark.parametrize("sky", [{"sky_color": (0.2, 0.4, 0.8)}, GRADIENT, {"panorama": COMPASS}])
def test_fog_with_no_color_hides_things_in_the_sky(stage, see, sky):
    empty = see(**sky)
    stage.add(unlit("box"), (0, 30, 10), 20)
    assert near(see(fog=(5, 5), **sky), empty, 1)


def test_a_fade_covers_the_scene_but_not_the_overlays(see):
    picture = see(
        Overlay(image([[GREEN] * 2] * 2)), sky_color=(1, 0, 0), fade=0.4, fade_color=(0, 0, 1)
    )
    assert near(at(picture, 0.5), (153, 0, 102), 1)
    assert at(picture) == GREEN


@pytest.mark.parametrize(
    ("place", "top", "left"), [((0, 0), 0, 0), ((1, 1), 57, 51), ((0.5, 0), 0, 26)]
)
def test_an_overlay_is_copied_pixel_for_pixel(see, place, top, left):
    noise = np.random.default_rng(0).integers(0, 256, (7, 13, 3))
    expected = np.zeros((SIDE, SIDE, 3))
    expected[top : top + 7, left : left + 13] = noise
    assert np.array_equal(see(Overlay(image(noise), place, place)), expected)


def test_the_callers_overlays_blend_over_those_of_the_frame(stage, display):
    below, above = (Overlay(image([[color] * 2] * 2)) for color in (RED, (*BLUE, 102)))
    display.draw(stage.frame(below), View(IDENTITY), [above])
    assert near(at(display.picture()), (153, 0, 102), 1)
    display.draw(stage.frame(), AHEAD)
    assert not display.picture().any()
