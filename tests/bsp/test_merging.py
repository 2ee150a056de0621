import itertools

import numpy as np
import pytest
from manifold3d import Manifold

import xpy
from bsp.solids import (
    SAME,
    TWINS,
    area,
    arrays,
    assert_agrees,
    assert_sound,
    box,
    cube,
    moved,
    place,
    pose,
    rod,
    rotation,
    shapes,
    solid,
    soup,
)
from xpy.bsp import Solid

every_operation = pytest.mark.parametrize("operation", TWINS)


def merged(a, b, matrix, operation):
    result = a.copy()
    result.merge(b, matrix, operation)
    return result


@pytest.fixture(scope="module")
def pairs():
    return list(itertools.product([(twin, solid(twin)) for twin in shapes()], repeat=2))


@every_operation
def test_turned_operands_agree_with_manifold(pairs, operation):
    random = np.random.default_rng(1)
    for (one, a), (other, b) in pairs:
        matrix = pose(random)
        expected = TWINS[operation](one, moved(other, matrix))
        result = merged(a, b, matrix, operation)
        assert_agrees(result, expected)
        assert area(soup(result)) == pytest.approx(expected.surface_area())


@every_operation
def test_stretched_sheared_and_mirrored_operands(pairs, operation):
    random = np.random.default_rng(2)
    for (one, a), (other, b) in pairs:
        matrix = place(random.uniform(-0.3, 0.3, 3), random.normal(0, 0.7, (3, 3)))
        assert_agrees(merged(a, b, matrix, operation), TWINS[operation](one, moved(other, matrix)))


@every_operation
def test_operands_in_the_same_place(pairs, operation):
    for (one, a), (other, b) in pairs:
        assert_agrees(merged(a, b, SAME, operation), TWINS[operation](one, other))


@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize(("size", "distance"), [(1, 0), (1e-3, 0), (1e3, 0), (1, 1e3), (1e-3, 1)])
def test_blocks_on_a_grid_match_voxels(size, distance, is_turned):
    """Every kind of coplanar and touching contact, with an oracle that has no rounding."""
    random, unit = np.random.default_rng(3), solid(box((0, 0, 0), (1, 1, 1)))
    frame = place(distance * np.ones(3), rotation(random) if is_turned else None, size)
    made, voxels = unit.transformed(frame), np.zeros((5, 5, 5), bool)
    voxels[0, 0, 0] = True
    centres = (np.indices(voxels.shape).reshape(3, -1).T + 0.5) @ frame[:3, :3].T + frame[:3, 3]
    for operation in random.choice(list(TWINS), 150, p=[0.3, 0.05, 0.25, 0.4]):
        low = random.integers(0, 5, 3)
        high = random.integers(low + 1, 6)
        block, before = np.zeros_like(voxels), voxels
        block[tuple(map(slice, low, high))] = True
        voxels = {
            "add": voxels | block,
            "intersect": voxels & block,
            "subtract": voxels & ~block,
            "toggle": voxels ^ block,
        }[operation]
        has_changed = made.merge(unit, frame @ place(low, scale=high - low), operation)
        assert has_changed == (voxels != before).any()
        assert made.volume / size**3 == pytest.approx(voxels.sum(), rel=1e-8)
        sides = sum(np.diff(np.pad(voxels, 1), axis=axis).sum() for axis in range(3))
        assert area(soup(made)) / size**2 == pytest.approx(sides, rel=1e-8)
        assert (made.contains(centres) == voxels.ravel()).all()


@pytest.mark.parametrize("name", ["sphere", "cone"])
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_facets_that_rounding_has_creased_still_coincide(name, precision):
    mesh, frame = xpy.shape(name), pose(np.random.default_rng(6))
    made = Solid.from_mesh((mesh.vertices * np.float64(1.1)).astype(precision), mesh.faces)
    for one in (made, made.transformed(frame)):
        volumes = [(one - one).volume, (one ^ one).volume, (one & one).volume, (one | one).volume]
        assert volumes == pytest.approx([0, 0, made.volume, made.volume], abs=1e-7)


def test_results_are_operands():
    random, twins = np.random.default_rng(4), shapes()
    made = [solid(twin) for twin in twins]
    for _ in range(25):
        i, k = random.integers(len(twins), size=2)
        matrix, operation = pose(random), random.choice(["add", "subtract", "intersect"])
        twins.append(TWINS[operation](twins[i], moved(twins[k], matrix)))
        made.append(merged(made[i], made[k].transformed(matrix), SAME, operation))
        assert_agrees(made[-1], twins[-1])


def test_operators_leave_their_operands_alone():
    a, b = solid(box((0, 0, 0), (2, 1, 1))), solid(box((1.5, 0, 0), (4, 1, 1)))
    assert [(a | b).volume, (a & b).volume, (a - b).volume, (a ^ b).volume] == pytest.approx(
        [4, 0.5, 1.5, 3.5]
    )
    assert (a.volume, b.volume) == pytest.approx((2, 2.5))
    with pytest.raises(TypeError):
        a | 1


def test_a_buried_cutter_makes_a_cavity():
    block = solid(cube(10))
    assert block.subtract(solid(cube()), place((1, 2, 3)))
    assert block.volume == pytest.approx(999)
    assert block.contains([[1, 2, 3], [1, 2, 4]]).tolist() == [False, True]


def test_an_emptied_solid_still_works():
    a, b = solid(cube()), solid(cube(2))
    assert a.subtract(a, SAME)
    assert (a.volume, len(a.faces()), a.to_mesh()[1].shape, a.bounds.tolist()) == (
        0,
        0,
        (0, 3),
        [[0] * 3] * 2,
    )
    assert a.raycast((0, 0, 5), (0, 0, 0)) is a.sweep(b, place((0, 0, 5)), (0, 0, -5)) is None
    assert b.sweep(a, place((0, 0, 5)), (0, 0, -5)) is None
    assert a.collisions(b, SAME) == b.collisions(a, SAME) == []
    assert len(a.section(b, SAME).caps) == len(b.section(a, SAME).hidden) == 0
    volumes = [(a | b).volume, (b | a).volume, (b - a).volume, (b & a).volume, (a ^ a).volume]
    assert volumes == pytest.approx([8, 8, 8, 0, 0])
    assert a.transformed(place((1, 0, 0))).volume == 0
    assert_sound(a | b)


def test_entities_are_kept_and_the_first_operand_wins_an_overlap():
    both = solid(box((0, 0, 0), (2, 1, 1)), 7) | solid(box((1, 0, 0), (3, 1, 1)), 9)
    probe = solid(cube(0.2))
    found = [both.collisions(probe, place((x, 0.5, 0.5))) for x in (0.5, 1.5, 2, 2.5)]
    assert found == [[(7, 1)], [(7, 1)], [(7, 1), (9, 1)], [(9, 1)]]
    both.subtract(solid(box((2.4, -1, -1), (2.6, 2, 2)), 4), SAME)
    assert both.raycast((2.5, 0.5, 0.5), (0, 0.5, 0.5)).entity == 9


def test_a_flush_cutter_leaves_no_film_in_single_precision():
    random = np.random.default_rng(5)
    for _ in range(20):
        frame = pose(random, 3)
        vertices, triangles = arrays(moved(Manifold.cube((4, 3, 0.2), True), frame))
        wall = Solid.from_mesh(vertices.astype(np.float32), triangles)
        wall.subtract(solid(rod(0.3, 0.2)), frame)
        assert wall.raycast((frame @ (0, 0, 1, 1))[:3], (frame @ (0, 0, -1, 1))[:3]) is None


@pytest.mark.parametrize(
    "matrix",
    [
        np.zeros((4, 4)),
        np.eye(3),
        np.ones((4, 4)),
        place((np.nan, 0, 0)),
        np.diag([np.inf, 1, 1, 1]),
        place((1e13, 0, 0)),
        place(scale=(1, 1, 0)),
        place((1, 2, 3)).T,
        "here",
        1,
    ],
)
def test_a_bad_matrix_is_refused(matrix):
    a = solid(cube())
    for call in (
        a.subtract,
        a.section,
        a.collisions,
        lambda b, m: a.merge(b, m, "add"),
        lambda b, m: a.transformed(m),
        lambda b, m: a.sweep(b, m, (1, 0, 0)),
    ):
        with pytest.raises(ValueError, match="matrix"):
            call(a, matrix)
    assert_agrees(a, cube())


def test_an_unknown_operation_is_refused():
    with pytest.raises(ValueError, match="subtract, add, intersect, toggle"):
        solid(cube()).merge(solid(cube()), SAME, "union")
