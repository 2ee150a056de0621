from itertools import permutations

import numpy as np

from display.stage import at, near, unlit
from xpy.display.view import View
from xpy.geometry.colors import to_srgb
from xpy.geometry.matrices import compose
from xpy.geometry.mesh import Mesh
from xpy.geometry.rotations import about


def shown(linear):
    return to_srgb(linear) * 255


def test_tint_and_material_opacity_multiply_and_blend_in_linear_light(stage, see):
    stage.add(unlit(color=(1, 0, 0, 0.5), alpha="blend"), alpha=0.5)
    assert near(at(see(sky_color=(0, 0, 1))), shown([0.25, 0, 0.75]))


def test_panes_blend_far_to_near_in_whatever_rows_and_models(stage, see):
    common, other = unlit(), unlit(alpha="blend")
    panes = [(common, 1, (1, 0, 0)), (other, 2, (0, 1, 0)), (common, 3, (0, 0, 1))]
    for order in permutations(panes):
        stage.models[:3] = [None] * 3
        for pane, y, color in order:
            stage.add(pane, (0, y, 0), color=color, alpha=0.5)
        assert near(at(see()), shown([0.5, 0.25, 0.125]))


def test_the_order_follows_the_head(stage, see):
    pane = unlit(two_sided=True)
    stage.add(pane, (0, 1, 0), color=(1, 0, 0), alpha=0.5)
    stage.add(pane, (0, 2, 0), color=(0, 1, 0), alpha=0.5)
    assert near(at(see()), shown([0.5, 0.25, 0]))
    behind = View(compose((0, 3, 0), about((0, 0, 1), 180)))
    assert near(at(see(view=behind)), shown([0.25, 0.5, 0]))


def test_of_two_panes_in_one_place_the_later_row_is_on_top(stage, see):
    for color in ((1, 0, 0), (0, 1, 0)):
        stage.add(unlit(), color=color, alpha=0.5)
    assert near(at(see()), shown([0.25, 0.5, 0]))


def test_each_instance_draws_its_back_faces_and_then_its_front_faces(stage, see):
    front = np.array([[-1, -0.1, -1], [1, -0.1, -1], [0, -0.1, 1]])
    colors = [[1, 0, 0, 0.5]] * 3 + [[0, 1, 0, 0.5]] * 3
    shell = Mesh(np.vstack([front, front * (-1, -1, 1)]), [[0, 1, 2], [3, 4, 5]], colors=colors)
    glass = unlit(shell, alpha="blend", two_sided=True)
    stage.add(glass, (0, 1, 0))
    stage.add(glass, (0, 2, 0), (-1, 1, 1))
    assert near(at(see()), shown([1 / 2 + 1 / 8, 1 / 4 + 1 / 16, 0]))


def test_a_solid_thing_hides_the_glass_behind_it(stage, see):
    stage.add(unlit(), (0, 3, 0), color=(0, 1, 0), alpha=0.5)
    stage.add(unlit(), (0, 2, 0), color=(1, 0, 0))
    stage.add(unlit(), (0, 1, 0), color=(0, 0, 1), alpha=0.5)
    assert near(at(see()), shown([0.5, 0, 0.5]))
