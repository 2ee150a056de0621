"""The program that loads one model with Panda3D and saves it as arrays. See panda.py.

    python panda_child.py MODEL FOLDER RESULT.npz SECONDS BYTES

It imports nothing of xpy's, so that it runs wherever its file is.
"""

import faulthandler
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from panda3d import core

_SETTINGS = """
model-cache-dir
textures-header-only true
coordinate-system zup-right
notify-level error
egg-flatten false
"""
_UNREAD_TEXTURE = re.compile(r"Texture::read\(\) - couldn't read: (.+)")
_STAGE = core.TextureStage
_ROLES = {
    "color": (_STAGE.M_modulate, _STAGE.M_decal, _STAGE.M_replace, _STAGE.M_modulate_gloss),
    "normal": (_STAGE.M_normal, _STAGE.M_normal_height, _STAGE.M_normal_gloss),
    "emissive": (_STAGE.M_emission, _STAGE.M_add),
}
_WRAPS = {
    core.SamplerState.WM_repeat: "repeat",
    core.SamplerState.WM_mirror: "mirror",
}


def main(model: str, folder: str, result: str, seconds: str, memory: str) -> None:
    _confine(float(seconds), int(memory))
    path = core.Filename.from_os_specific(model)
    core.load_prc_file_data("xpy", _SETTINGS)
    core.get_model_path().clear_local_value()
    core.get_model_path().prepend_directory(core.Filename.from_os_specific(folder))
    node, log = _load(path)
    if unread := set(_UNREAD_TEXTURE.findall(log)):
        # Panda3D forgets a texture that it cannot find. A stand-in keeps the name for our search.
        for name in unread:
            stand_in = core.Texture()
            stand_in.filename = stand_in.fullpath = name
            core.TexturePool.add_texture(stand_in)
        node, log = _load(path)

    arrays: dict[str, Any] = {}
    report: dict[str, Any] = {"log": log[:10_000], "unread": _UNREAD_TEXTURE.findall(log)}
    if node is not None:
        root = core.NodePath(node)
        report["animated"] = not root.find("**/+AnimBundleNode").is_empty()
        report["surfaces"] = [
            _surface(geom, place, place.get_net_state().compose(state), arrays)
            for place in _shown(root)
            for geom, state in zip(
                place.node().get_geoms(), place.node().get_geom_states(), strict=True
            )
        ]
    np.savez(result, report=np.frombuffer(json.dumps(report).encode(), np.uint8), **arrays)


def _confine(seconds: float, memory: int) -> None:
    """Ends by itself if the parent has gone, and neither fills the memory nor dumps core."""
    faulthandler.dump_traceback_later(seconds, exit=True)
    if sys.platform != "win32":
        import resource

        for kind, limit in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, memory)):
            with suppress(OSError, ValueError):
                resource.setrlimit(kind, (limit, limit))


def _load(path: Any) -> tuple[Any, str]:
    log = core.StringStream()
    core.Notify.ptr().set_ostream_ptr(log, False)
    options = core.LoaderOptions(core.LoaderOptions.LF_no_cache)
    loader = core.Loader.get_global_ptr()
    request = loader.make_async_request(path, options)
    try:
        loader.load_async(request)
        request.wait()
    except AssertionError as error:
        # Most animated FBX files trip this one. Unlike a call, a request keeps its result.
        if "number of frames" not in str(error):
            raise
    node = request.result()
    core.Notify.ptr().set_ostream_ptr(None, False)
    return node, log.data.decode(errors="replace")


def _shown(root: Any) -> Iterator[Any]:
    """The nodes with geometry: of levels of detail, the finest; of a sequence, the first."""
    waiting = [root]
    while waiting:
        place = waiting.pop()
        node, children = place.node(), list(place.children)
        if node.is_overall_hidden():
            continue
        if isinstance(node, core.GeomNode):
            yield place
        elif isinstance(node, core.LODNode) and 0 < node.get_num_switches() <= len(children):
            children = [children[min(range(node.get_num_switches()), key=node.get_out)]]
        elif isinstance(node, core.SelectiveChildNode):
            children = children[:1]
        waiting += reversed(children)


def _surface(geom: Any, place: Any, state: Any, arrays: dict[str, Any]) -> dict[str, Any]:
    def kept(array: Any, name: str = "") -> str | None:
        if array is None:
            return None
        arrays[name := name or f"array{len(arrays)}"] = array
        return name

    def attribute(kind: Any) -> Any:
        return state.get_attrib(kind) or kind.make_default()

    data = geom.get_vertex_data()
    surface: dict[str, Any] = {"matrix": np.array(place.get_net_transform().get_mat()).T.tolist()}
    uv_name = core.InternalName.get_texcoord()
    textures = attribute(core.TextureAttrib)
    for role, modes in _ROLES.items():
        stage = next((stage for stage in textures.on_stages if stage.mode in modes), None)
        if stage is not None:
            texture = textures.get_on_texture(stage)
            moved = np.array(attribute(core.TexMatrixAttrib).get_mat(stage)).T
            surface[f"{role}_texture"] = {
                "file": texture.get_fullpath().to_os_generic(),
                "alpha_file": texture.get_alpha_fullpath().to_os_generic(),
                "pixels": kept(_pixels(texture), f"texture{texture.this}"),
                "wrap": [_WRAPS.get(wrap, "clamp") for wrap in (texture.wrap_u, texture.wrap_v)],
                "transform": np.column_stack([moved[:2, :2], moved[:2, 3]]).tolist(),
            }
            uv_name = stage.texcoord_name if role == "color" else uv_name

    tint = state.get_attrib(core.ColorAttrib)
    painted = tint is None or tint.color_type == core.ColorAttrib.T_vertex
    flat = tint is not None and tint.color_type == core.ColorAttrib.T_flat
    surface["color"] = list(tint.color) if flat else [1, 1, 1, 1]
    surface["tint"] = list(attribute(core.ColorScaleAttrib).get_scale())
    if material := attribute(core.MaterialAttrib).get_material():
        if material.has_base_color():
            surface["color"] = list(material.base_color)
        elif material.has_diffuse():
            surface["color"] = list(material.diffuse)
        surface["specular"] = list(material.get_specular())
        surface["emissive"] = list(material.get_emission())[:3]
        if material.has_roughness() or material.shininess > 1:
            surface["roughness"] = material.roughness
        surface["metallic"] = material.metallic if material.has_metallic() else 0
    surface["two_sided"] = attribute(core.CullFaceAttrib).mode == core.CullFaceAttrib.M_cull_none
    surface["transparent"] = bool(attribute(core.TransparencyAttrib).mode)
    surface["arrays"] = {
        "vertices": kept(_column(data, core.InternalName.get_vertex(), 3)),
        "faces": kept(_faces(geom)),
        "normals": kept(_column(data, core.InternalName.get_normal(), 3)),
        "uvs": kept(_column(data, uv_name, 2)),
        "colors": kept(_column(data, core.InternalName.get_color(), 4) if painted else None),
    }
    return surface


def _column(data: Any, name: Any, width: int) -> Any:
    if not data.has_column(name):
        return None
    contents = data.format.get_column(name).get_contents()
    layout = core.GeomVertexArrayFormat(name, width, core.Geom.NT_float32, contents)
    plain = data.convert_to(core.GeomVertexFormat.register_format(layout))
    return np.frombuffer(plain.get_array(0).get_handle().get_data(), np.float32).reshape(-1, width)


def _faces(geom: Any) -> Any:
    width = {core.Geom.PT_points: 1, core.Geom.PT_lines: 2}.get(geom.primitive_type, 3)
    indices = [np.zeros(0, np.int32)]
    for primitive in geom.decompose().get_primitives():
        if primitive.is_indexed():
            stored = primitive.get_vertices().get_handle().get_data()
            indices.append(np.frombuffer(stored, f"u{primitive.get_index_stride()}"))
        else:
            indices.append(primitive.get_first_vertex() + np.arange(primitive.get_num_vertices()))
    return np.concatenate(indices).astype(np.int32).reshape(-1, width)


def _pixels(texture: Any) -> Any:
    """Those of a texture that is inside the model's file."""
    if not texture.has_ram_image() or texture.component_width != 1:
        return None
    if texture.has_fullpath() and texture.x_size == texture.y_size == 1:
        return None  # What Panda3D puts in place of a file whose header alone was read.
    order = ("RRR1", "RRRA", "RGB1", "RGBA")[texture.num_components - 1]
    pixels = np.frombuffer(texture.get_ram_image_as(order), np.uint8)
    return pixels.reshape(-1, texture.y_size, texture.x_size, 4)[0, ::-1]


if __name__ == "__main__":
    main(*sys.argv[1:])
