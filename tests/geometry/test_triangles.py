import numpy as np
import pytest

from xpy.geometry.shapes import shape
from xpy.geometry.triangles import Triangles
from xpy.geometry.volumes import Box


def of(name):
    return Triangles(shape(name).vertices[shape(name).faces])


def test_lines_meet_the_box_mesh_where_they_meet_the_box_volume():
    box, volume, hits = of("box"), Box((-0.5,) * 3, (0.5,) * 3), 0
    for start, end in np.random.default_rng(1).uniform(-1, 1, (300, 2, 3)):
        ends = volume.crossing(start, end) or ()
        expected = next((fraction for fraction in ends if 0 < fraction < 1), None)
        assert (box.first_hit(start, end) or [None])[0] == pytest.approx(expected)
        hits += expected is not None
    assert 50 < hits < 250


def test_a_line_does_not_slip_between_triangles():
    sphere = of("sphere")
    for vertex in shape("sphere").vertices[::7].astype(float):
        assert sphere.first_hit(2 * vertex, 0 * vertex)[0] == pytest.approx(0.5)


def test_among_many_it_finds_what_looking_at_each_finds():
    random = np.random.default_rng(2)
    corners = random.uniform(0, 20, (20_000, 1, 3)) + random.normal(0, 0.3, (20_000, 3, 3))
    many, groups = Triangles(corners), [Triangles(group) for group in np.split(corners, 50)]
    for start, end in random.uniform(0, 20, (20, 2, 3)):
        hits = [hit[0] for group in groups if (hit := group.first_hit(start, end))]
        assert (many.first_hit(start, end) or [None])[0] == min(hits, default=None)
        touching = ((corners.min(1) <= start + 1) & (start <= corners.max(1))).all(1)
        found = many.near(np.array([start, start + 1]), np.eye(4))
        assert len(found) and sorted(found.tolist()) == sorted(corners[touching].tolist())


def test_none_at_all():
    assert Triangles(np.zeros((0, 3, 3))).first_hit(np.zeros(3), np.ones(3)) is None
