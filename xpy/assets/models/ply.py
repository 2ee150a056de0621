"""PLY: scans and point clouds."""

from dataclasses import replace

import numpy as np

from xpy.assets.material import Texture
from xpy.assets.models.draft import Draft
from xpy.assets.models.ply_elements import Elements
from xpy.assets.models.polygons import triangulate
from xpy.assets.models.surface import PLAIN, Surface, rgba
from xpy.assets.models.textures import Textures
from xpy.geometry.arrays import Array
from xpy.geometry.colors import to_linear

_COLORS = ("red green blue", "r g b", "diffuse_red diffuse_green diffuse_blue")
_UVS = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_CORNERS = ("vertex_indices", "vertex_index")
_FIRST_HARMONIC = 0.2820948


def read(data: bytes, draft: Draft) -> None:
    ply = Elements(data, draft)
    draft.count("vertices", ply.rows("vertex"))
    vertices = ply.table("vertex", "x y z")
    if vertices is None:
        return
    points = Surface(
        vertices.astype(float),
        np.arange(len(vertices))[:, None],
        normals=ply.table("vertex", "nx ny nz"),
        uvs=ply.table("vertex", *_UVS),
        colors=_colors(ply, "vertex"),
    )
    if points.normals is not None:
        points.normals = points.normals.astype(np.float32) if points.normals.any() else None
    if points.uvs is not None:
        points.uvs = points.uvs * (1, -1) + (0, 1)
    if (splats := ply.table("vertex", "f_dc_0 f_dc_1 f_dc_2")) is not None:
        draft.warn("it holds Gaussian splats, which are drawn as plain points")
        points.colors = rgba(to_linear(0.5 + _FIRST_HARMONIC * splats))

    if ply.rows("face") or ply.rows("tristrips"):
        draft.surfaces += _faces(ply, points, draft)
    if (edges := ply.table("edge", "vertex1 vertex2")) is not None:
        draft.surfaces.append(replace(points, faces=edges.astype(np.int64), normals=None))
    if not draft.surfaces:
        # A scan's colours already hold the light in which it was made.
        normals = points.normals if points.colors is None else None
        draft.surfaces.append(replace(points, normals=normals))


def _faces(ply: Elements, points: Surface, draft: Draft) -> list[Surface]:
    if strips := ply.column("tristrips", *_CORNERS):
        return [replace(points, faces=_unstripped(*ply.lists(strips)))]
    column = ply.column("face", *_CORNERS)
    if column is None:
        raise draft.damaged("its faces have no corners")
    corners, counts = ply.lists(column)
    wrong = (corners < 0) | (corners >= len(points.vertices))
    if (wrong := wrong | (corners != corners.round())).any():
        face = int(counts.cumsum().searchsorted(wrong.argmax(), "right"))
        raise draft.damaged("a face uses a vertex that is not there", ply.line("face", face))
    corners = corners.astype(np.int64)
    triangles, owners = triangulate(points.vertices, corners, counts, draft)
    surface = replace(points, faces=corners[triangles])

    colors = _colors(ply, "face") if points.colors is None else None
    uvs = None
    if column := ply.column("face", "texcoord"):
        values, lengths = ply.lists(column)
        uvs = np.zeros((len(corners), 2))
        whole = lengths == 2 * counts
        uvs[whole.repeat(counts)] = values[whole.repeat(lengths)].reshape(-1, 2) * (1, -1) + (0, 1)
    if colors is not None or uvs is not None:
        # These belong to corners, so faces cannot share vertices.
        surface.faces = triangles
        for name, array in points.arrays().items():
            setattr(surface, name, array[corners])
        surface.colors = surface.colors if colors is None else colors.repeat(counts, 0)
        surface.uvs = surface.uvs if uvs is None else uvs
    return _textured(ply, surface, owners, draft)


def _textured(ply: Elements, surface: Surface, owners: Array, draft: Draft) -> list[Surface]:
    comments = (comment.partition(" ") for comment in ply.comments)
    names = [name.strip() for word, _, name in comments if word.lower() == "texturefile"]
    if surface.uvs is None or not names:
        return [surface]
    numbers = ply.table("face", "texnumber")
    numbers = np.zeros(len(owners)) if numbers is None else numbers[owners, 0]
    textures, surfaces = Textures(draft), []
    for number in np.unique(numbers.astype(int).clip(-1, len(names))):
        image = textures.named(names[number]) if 0 <= number < len(names) else None
        faces = surface.faces[numbers.clip(-1, len(names)) == number]
        material = replace(PLAIN, texture=Texture(image) if image else None)
        colors = None if image else surface.colors
        surfaces.append(replace(surface, faces=faces, material=material, colors=colors).trimmed())
    return surfaces


def _unstripped(corners: Array, counts: Array) -> Array:
    """The triangles of strips, each of which ends with its list or at a -1."""
    corners = np.insert(corners.astype(np.int64), counts.cumsum(), -1)
    places = np.arange(len(corners))
    odd = (places - np.maximum.accumulate(np.where(corners < 0, places, -1)))[:-2] % 2 == 0
    triangles = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    triangles[odd] = triangles[odd, ::-1]
    return np.asarray(triangles[(triangles >= 0).all(1)])


def _colors(ply: Elements, element: str) -> Array | None:
    """Alpha is not read: scanners use it for other things."""
    colors = ply.table(element, *_COLORS)
    red = ply.column(element, *(choice.split()[0] for choice in _COLORS))
    if colors is None or red is None:
        return None
    brightest = np.nan_to_num(colors).max()
    full = 65535 if brightest > 255 else 1 if red.type[0] == "f" and brightest <= 1.5 else 255
    return rgba(to_linear(colors.astype(np.float32) / full))
