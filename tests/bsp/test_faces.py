"""Sections, tiles and looks: what is drawn."""

from collections import Counter

import numpy as np
import pytest
from manifold3d import Manifold, OpType

import xpy
from bsp.solids import (
    SAME,
    area,
    arrays,
    box,
    crosses,
    cube,
    enclosed,
    joined,
    moved,
    place,
    pose,
    ring,
    rod,
    rotation,
    shapes,
    solid,
    soup,
)
from xpy.bsp import Solid


@pytest.fixture(scope="module")
def town():
    blocks = [box((x, y, 0), (x + 0.8, y + 0.8, 1)) for x in range(20) for y in range(20)]
    return solid(Manifold.batch_boolean(blocks, OpType.Add) + box((-1, -1, -1), (21, 21, 0.1)))


def unpaired(*groups):
    """How many edges, in single precision, have no twin: each could open a pinhole."""
    triangles = np.concatenate(groups).astype(np.float32) + np.float32(0)
    edges = Counter(
        (triangle[i - 1].tobytes(), triangle[i].tobytes())
        for triangle in triangles
        for i in range(3)
    )
    return sum(abs(count - edges[end, start]) for (start, end), count in edges.items())


def painted(twin, material, color=(1, 0.5, 0.25, 1), density=2):
    """Its uvs are its x and y, times the density; its normals point away from the origin."""
    vertices, triangles = arrays(twin)
    return Solid.from_mesh(
        vertices,
        triangles,
        materials=material,
        normals=vertices,
        uvs=vertices[:, :2] * density,
        colors=np.tile(color, (len(vertices), 1)),
    )


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def test_a_section_is_a_subtraction_that_leaves_the_solid_alone():
    random, twins = np.random.default_rng(1), shapes()
    for one in twins:
        a = solid(one)
        before = soup(a)
        for other, matrix in [(other, pose(random)) for other in twins] + [
            (cube(), place((0.5, 0, 0)))
        ]:
            section = a.section(solid(other), matrix)
            hidden, left = before[section.hidden], one - moved(other, matrix)
            assert area(section.outside) + area(section.inside) == pytest.approx(area(hidden))
            shown = np.concatenate(
                [np.delete(before, section.hidden, 0), section.outside, section.caps]
            )
            assert (enclosed(shown), area(shown)) == pytest.approx(
                (left.volume(), left.surface_area())
            )
        assert np.array_equal(soup(a), before)
        assert a.take_changed() == []


def test_a_section_redraws_only_its_tiles_and_opens_no_pinholes(town):
    random, field = np.random.default_rng(2), solid(rod(0.5, 2))
    for _ in range(5):
        matrix = place((*random.uniform(2, 18, 2), 0.5), rotation(random))
        section = town.section(field, matrix)
        others = town.faces(set(town.tiles) - set(section.tiles))
        assert 0 < len(section.tiles) < len(town.tiles) / 2
        shown = others.triangles, section.rest.triangles, section.cap_faces.triangles
        assert enclosed(np.concatenate(shown)) == pytest.approx(
            (town - field.transformed(matrix)).volume
        )
        assert unpaired(*shown) == 0


def test_a_section_names_the_entities_of_the_cutter():
    wall = painted(box((-3, -3, 0), (3, 3, 1)), 4)
    both = solid(box((-2, 0, -1), (-1, 1, 2)), 8) | solid(box((1, 0, -1), (2, 1, 2)), 9)
    section = wall.section(both, SAME)
    for faces in (section.inside_faces, section.cap_faces):
        assert (faces.entities == np.where(faces.triangles[:, 0, 0] < 0, 8, 9)).all()
        assert set(faces.materials) == {4}
    assert set(section.rest.entities) == {1}
    assert both.contains(section.caps.mean(1) + 0.01 * section.cap_faces.normals[:, 0]).all()


def test_a_stale_section_says_so_rather_than_lie():
    wall, field = solid(cube()), solid(rod(0.2, 2))
    section = wall.section(field, SAME)
    wall.subtract(field, SAME)
    assert area(section.cap_faces.triangles) == pytest.approx(area(section.caps))
    for name in ("hidden", "tiles", "rest"):
        with pytest.raises(RuntimeError, match="has changed"):
            getattr(section, name)


def test_redrawing_the_changed_tiles_keeps_a_picture_true(town):
    random, made, bits = np.random.default_rng(3), town.copy(), [solid(rod()), solid(ring())]
    shown = {tile: made.faces([tile]).triangles for tile in made.tiles}
    assert max(map(len, shown.values())) <= 384
    for step in range(150):
        at = random.uniform((4, 4, 0), (6, 6, 1))
        has_changed = made.merge(
            bits[step % 5 == 0], place(at, rotation(random)), "subtract" if step % 3 else "add"
        )
        changed = made.take_changed()
        assert bool(changed) == has_changed
        shown |= {tile: made.faces([tile]).triangles for tile in changed}
    assert made.take_changed() == []
    assert sorted(shown) == made.tiles > town.tiles
    assert all(np.array_equal(shown[tile], made.faces([tile]).triangles) for tile in made.tiles)
    assert max(map(len, shown.values())) < 1500
    assert enclosed(np.concatenate(list(shown.values()))) == pytest.approx(made.volume)
    assert unpaired(*shown.values()) == 0


def test_an_emptied_tile_has_no_faces(town):
    made = town.copy()
    made.subtract(solid(cube(100)), SAME)
    assert made.take_changed() == made.tiles == town.tiles
    assert made.faces(made.tiles[:1]).normals.shape == (0, 3, 3)
    with pytest.raises(ValueError, match="no such tile"):
        made.faces([len(made.tiles)])


def test_with_no_attributes_faces_are_flat():
    faces = solid(ring(), 5).faces()
    assert (faces.uvs, faces.colors, set(faces.materials), set(faces.entities)) == (
        None,
        None,
        {0},
        {5},
    )
    assert faces.normals == pytest.approx(unit(crosses(faces.triangles))[:, None].repeat(3, 1))


def test_attributes_survive_cuts():
    random, ball = np.random.default_rng(4), painted(Manifold.sphere(1, 24), 3)
    for _ in range(10):
        ball.subtract(solid(rod(0.2, 3), materials=9), pose(random))
    faces = ball.faces()
    is_cut = np.ptp(faces.normals, axis=1).max(1) == 0
    old = faces.triangles[~is_cut]
    assert 0.1 < is_cut.mean() < 0.9
    assert faces.uvs[~is_cut] == pytest.approx(2 * old[..., :2], abs=1e-4)
    assert faces.normals[~is_cut] == pytest.approx(unit(old), abs=1e-4)
    assert faces.normals[is_cut, 0] == pytest.approx(
        unit(crosses(faces.triangles[is_cut])), abs=1e-6
    )
    assert set(faces.materials) == {3}
    assert np.allclose(faces.colors, (1, 0.5, 0.25, 1))


def test_a_cut_shows_the_material_colour_and_texel_density_of_what_it_cuts():
    mesh = xpy.shape("box")
    vertices, triangles = joined(
        (mesh.vertices, mesh.faces), (np.add(mesh.vertices, (2, 0, 0)), mesh.faces)
    )
    colors = np.repeat([[1, 0, 0, 1], [0, 0, 1, 1]], len(mesh.vertices), 0)
    made = Solid.from_mesh(
        vertices,
        triangles,
        materials=np.repeat([1, 2], 12),
        uvs=np.concatenate([mesh.uvs, 5 * mesh.uvs]),
        colors=colors,
    )
    caps = (
        made.transformed(place(scale=2))
        .section(solid(box((-9, -0.2, -0.2), (9, 0.2, 0.2))), SAME)
        .cap_faces
    )
    for material, color, density in ((1, (1, 0, 0, 1), 0.5), (2, (0, 0, 1, 1), 2.5)):
        own = caps.materials == material
        assert (own == ((caps.triangles[:, 0, 0] < 2) == (material == 1))).all()
        assert np.allclose(caps.colors[own], color)
        texels = abs(np.linalg.det(caps.uvs[own, 1:] - caps.uvs[own, :1])).sum() / 2
        assert np.sqrt(texels / area(caps.triangles[own])) == pytest.approx(density)


@pytest.mark.parametrize("operation", ["add", "toggle"])
def test_added_faces_keep_their_own_attributes(operation):
    wall, matrix = (
        solid(box((-3, -3, -1), (3, 3, 0))),
        place((1, 0, 0), rotation(np.random.default_rng(5)), (-0.5, 0.7, 0.3)),
    )
    wall.merge(painted(Manifold.sphere(1, 12), 6), matrix, operation)
    faces, inverse = wall.faces(), np.linalg.inv(matrix)
    added = faces.triangles[..., 2].max(1) > 1e-9
    own = faces.triangles[added] @ inverse[:3, :3].T + inverse[:3, 3]
    assert set(faces.materials[added]) == {6}
    assert faces.uvs[added] == pytest.approx(2 * own[..., :2], abs=1e-4)
    assert faces.normals[added] == pytest.approx(unit(own @ inverse[:3, :3]), abs=1e-4)
    assert ((faces.normals.sum(1) * crosses(faces.triangles)).sum(1) > 0).all()
    assert set(wall.section(solid(cube(0.05)), place((1, 0, 0.1))).cap_faces.materials) == {6}
