import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xpy.geometry.volumes import Box, Sphere

SPHERE, BOX = Sphere((1, 0, 0), 2), Box((-1, -2, -2), (3, 2, 2))
both = pytest.mark.parametrize("volume", [SPHERE, BOX], ids=["sphere", "box"])
points = st.tuples(*[st.integers(-8, 8).map(lambda n: n / 2)] * 3)


@both
def test_known_values(volume):
    assert (volume.centre, volume.bounds) == ((1, 0, 0), ((-1, -2, -2), (3, 2, 2)))
    assert volume.contains((3, 0, 0)) and not volume.contains((3.01, 0, 0))
    assert volume.nearest((1, 9, 0)) == (1, 2, 0)
    assert volume.crossing((-5, 0, 0), (5, 0, 0)) == pytest.approx((0.4, 0.8))
    assert volume.crossing((0, 0, 0), (0, 0, 0)) == (0, 1)
    assert volume.crossing((9, 0, 0), (9, 0, 0)) is None


@both
@given(points, points)
def test_a_crossing_is_just_the_part_of_the_line_that_is_inside(volume, start, end):
    first, last = volume.crossing(start, end) or (2, 2)
    for share in np.linspace(0.013, 0.987, 20):
        point = np.add(start, share * np.subtract(end, start))
        if min(abs(share - first), abs(share - last)) > 1e-6:
            assert volume.contains(point) == (first < share < last)


@both
@given(points, points)
def test_no_point_inside_is_nearer_than_the_nearest(volume, point, other):
    nearest = volume.nearest(point)
    assert (nearest == point) == volume.contains(point)
    assert math.dist(point, nearest) <= math.dist(point, volume.nearest(other)) + 1e-9
