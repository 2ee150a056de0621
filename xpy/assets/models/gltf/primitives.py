"""glTF's mesh primitives as surfaces."""

import numpy as np

from xpy.assets.models.gltf.document import Document, Json
from xpy.assets.models.gltf.materials import Materials
from xpy.assets.models.surface import Surface, rgba
from xpy.geometry.arrays import Array

_POINTS, _LINES, _LOOP, _LINE_STRIP, _TRIANGLES, _STRIP, _FAN = range(7)


def read_primitive(
    primitive: Json, document: Document, materials: Materials, copies: int, targets: int
) -> Surface:
    """In the mesh's own space, with joints numbered as in its skin."""
    attributes = primitive["attributes"]
    vertices = document.array(attributes["POSITION"], 3)
    count = len(vertices)

    def attribute(name: str, *widths: int, source: Json = attributes) -> Array | None:
        if name not in source:
            return None
        array = document.array(source[name], *widths, rows=count)
        if name.startswith("COLOR") and array.dtype.kind == "u":
            array = array / np.iinfo(array.dtype).max
        return array.astype(np.float32, copy=False)

    if "indices" in primitive:
        indices = document.array(primitive["indices"], 1)[:, 0]
    else:
        indices = np.arange(count)
    faces = _faces(indices.astype(np.int32), primitive.get("mode", _TRIANGLES))
    document.draft.count("faces", copies * len(faces))
    if faces.size and not 0 <= faces.min() <= faces.max() < count:
        raise document.draft.damaged("a face uses a vertex that is not there")
    document.draft.count("vertices", copies * min(count, faces.size) + copies * targets * count)

    material, second = materials.get(primitive.get("material"))
    colors = attribute("COLOR_0", 3, 4)
    surface = Surface(
        vertices.astype(np.float32, copy=False),
        faces,
        material,
        normals=attribute("NORMAL", 3),
        uvs=attribute("TEXCOORD_0", 2),
        colors=None if colors is None else rgba(colors),
    )
    if second is not None:
        uvs = attribute(f"TEXCOORD_{second}", 2)
        surface.second_uvs = surface.uvs if uvs is None else uvs

    joints: list[Array] = []
    weights = []
    while (more := attribute(f"JOINTS_{len(joints)}", 4)) is not None:
        if (shares := attribute(f"WEIGHTS_{len(joints)}", 4)) is None:
            break
        joints.append(more.astype(np.int32))
        weights.append(shares)
    if joints:
        surface.joints, surface.weights = _strongest(np.hstack(joints), np.hstack(weights))

    def displacements(name: str) -> Array | None:
        given = [attribute(name, 3, source=target) for target in primitive.get("targets", ())]
        if all(array is None for array in given):
            return None
        stack = np.zeros((targets, count, 3), np.float32)
        for number, array in enumerate(given):
            stack[number] = 0 if array is None else array
        return stack

    surface.morph_vertices = displacements("POSITION")
    if surface.normals is not None and surface.morph_vertices is not None:
        surface.morph_normals = displacements("NORMAL")
    return surface.trimmed()


def _faces(indices: Array, mode: int) -> Array:
    if mode in (_POINTS, _LINES, _TRIANGLES):
        width = {_POINTS: 1, _LINES: 2, _TRIANGLES: 3}[mode]
        return indices[: len(indices) // width * width].reshape(-1, width)
    if mode == _LOOP:
        return np.column_stack([indices, np.roll(indices, -1)])
    if mode == _LINE_STRIP:
        return np.column_stack([indices[:-1], indices[1:]])
    triangles = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
    if mode == _FAN:
        triangles[:, 0] = indices[:1]
    elif mode == _STRIP:
        triangles[1::2] = triangles[1::2, ::-1]
    else:
        raise ValueError(f"no primitive has the mode {mode}")
    return triangles


def _strongest(joints: Array, weights: Array) -> tuple[Array, Array]:
    """The four joints that pull hardest on each vertex, with weights that sum to 1."""
    weights = np.nan_to_num(weights).clip(0, 65535)
    if weights.shape[1] > 4:
        best = np.argsort(-weights, axis=1, kind="stable")[:, :4]
        joints, weights = (np.take_along_axis(array, best, 1) for array in (joints, weights))
    weights[weights.sum(1) == 0, 0] = 1
    return np.where(weights > 0, joints, 0), weights / weights.sum(1, keepdims=True)
