"""A glTF file's JSON, and the arrays that it points to."""

import base64
import json
import re
import struct
from functools import cache
from typing import Any, TypeAlias
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from xpy.assets.files import AssetError, decode
from xpy.assets.models.draft import MAX_BYTES, Draft
from xpy.assets.models.textures import base_name, find_near
from xpy.assets.reading import read_asset
from xpy.geometry.arrays import Array

Json: TypeAlias = dict[str, Any]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_SUPPORTED = {
    "EXT_mesh_gpu_instancing",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
}
_UNCOMPRESS = 'which xpy cannot read; export it again uncompressed (Blender: untick "Compression")'
_UNSUPPORTED = {
    "KHR_draco_mesh_compression": f"it uses Draco compression, {_UNCOMPRESS}",
    "EXT_meshopt_compression": f"it uses meshopt compression, {_UNCOMPRESS}",
    "KHR_meshopt_compression": f"it uses meshopt compression, {_UNCOMPRESS}",
    "KHR_texture_basisu": "it has KTX2 textures; export it again with PNG or JPEG textures",
}


class Document:
    def __init__(self, data: bytes, draft: Draft) -> None:
        self.draft = draft
        self._packed: memoryview | None = None
        self._size = len(data)
        self._buffer, self._accessor = cache(self._read_buffer), cache(self._read_accessor)
        self.json = self._parse(self._unpack(data) if data.startswith(b"glTF") else data)
        for name in self.json.get("extensionsRequired", ()):
            # A material that lacks a refinement is still worth seeing.
            if name not in _SUPPORTED and not name.startswith("KHR_materials_"):
                other = f"it needs the glTF extension {name}; export it again without that"
                raise draft.error(_UNSUPPORTED.get(name, other))

    def all(self, kind: str) -> list[Json]:
        return list(self.json.get(kind) or ())

    def item(self, kind: str, index: int) -> Json:
        items = self.json.get(kind) or ()
        if type(index) is not int or not 0 <= index < len(items):
            raise self.draft.damaged(f"one of its {kind} is missing")
        item: Json = items[index]
        return item

    def numbers(self, owner: Json, key: str, *default: float) -> tuple[float, ...]:
        """As many finite numbers as the default has."""
        given = owner.get(key, default)
        numbers = tuple(map(float, given if isinstance(given, list | tuple) else [given]))
        if len(numbers) != len(default) or not all(abs(number) < 1e30 for number in numbers):
            raise self.draft.damaged(f'a "{key}" makes no sense')
        return numbers

    def array(self, index: int, *widths: int, rows: int | None = None) -> Array:
        """An accessor as (rows, width). It is shared, and must not be changed."""
        array = self._accessor(index)
        if array.shape[1] not in widths or rows not in (None, len(array)):
            raise self.draft.damaged("its arrays do not fit each other")
        return array

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        buffer = self._buffer(view["buffer"])
        start, length = view.get("byteOffset", 0), view["byteLength"]
        if not 0 <= start <= start + length <= len(buffer):
            raise self.draft.damaged("it points past the end of its data")
        return buffer[start : start + length]

    def inline(self, uri: str) -> bytes:
        """The contents of a data: address."""
        kind, _, text = uri.partition(",")
        data = unquote_to_bytes(text)
        return base64.b64decode(data + b"==") if kind.endswith(";base64") else data

    def file_name(self, uri: str) -> str:
        """The file that an address means. Nothing is fetched: a web address gives its last part."""
        if re.match(r"(?i)[a-z][a-z0-9+.-]+://", uri):
            uri = base_name(uri.partition("?")[0])
        # Not every exporter escapes the % in a name.
        return uri if "%" in uri and find_near(self.draft.path.parent, uri) else unquote(uri)

    def _unpack(self, data: bytes) -> bytes:
        if len(data) < 20:
            raise self.draft.cut_short()
        version, length = struct.unpack_from("<II", data, 4)
        if version == 1:
            raise self._too_old()
        chunks: dict[bytes, memoryview] = {}
        place = 12
        while place + 8 <= min(length, len(data)) and len(chunks) < 2:
            size, kind = struct.unpack_from("<I4s", data, place)
            place += 8 + size
            if place > len(data):
                raise self.draft.cut_short()
            if kind in chunks:
                break
            chunks[kind] = memoryview(data)[place - size : place]
        self._packed = chunks.get(b"BIN\0")
        return bytes(chunks[b"JSON"]).rstrip(b"\0")

    def _parse(self, data: bytes) -> Json:
        text = decode(data)
        try:
            is_json = text.lstrip().startswith("{")
            root = json.loads(text, strict=False, parse_float=_number) if is_json else {}
        except json.JSONDecodeError as error:
            line = None if self._packed else error.lineno
            if error.pos >= len(text.rstrip()) or not text.rstrip().endswith("}"):
                raise self.draft.cut_short(line) from None
            raise self.draft.damaged("its text is not valid JSON", line) from None
        except RecursionError:
            raise self.draft.damaged("its text is nested too deeply") from None
        if "asset" not in root and "meshes" not in root:
            raise self.draft.error("it is not a glTF file; export it again")
        if isinstance(root.get("meshes"), dict):
            raise self._too_old()
        return dict(root)

    def _too_old(self) -> AssetError:
        return self.draft.error("it is glTF 1.0; export it again as glTF 2.0")

    def _read_buffer(self, index: int) -> memoryview:
        buffer = self.item("buffers", index)
        uri = buffer.get("uri")
        if uri is None:
            if self._packed is None:
                raise self.draft.cut_short()
            return self._packed
        if uri.startswith("data:"):
            return memoryview(self.inline(uri))
        name = self.file_name(uri)
        path = find_near(self.draft.path.parent, name)
        about = f'its data file "{base_name(name)}"'
        if path is None:
            raise self.draft.error(
                f"{about} is missing; put that file beside it, or export the model as one .glb"
            )
        try:
            data = read_asset(path, MAX_BYTES)
        except AssetError as error:
            raise self.draft.error(f"{about} cannot be used: {error.cause}") from None
        if len(data) < buffer.get("byteLength", 0):
            raise self.draft.error(f"{about} is cut short, or belongs to another export")
        self._size += len(data)
        if self._size > MAX_BYTES:
            raise self.draft.error(f"its data pass the limit of {MAX_BYTES // 2**20} MB")
        return memoryview(data)

    def _read_accessor(self, index: int) -> Array:
        accessor = self.item("accessors", index)
        kind = np.dtype(_COMPONENTS[accessor["componentType"]])
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        if "bufferView" in accessor:
            array = self._rows(accessor, kind, count, width)
        else:
            self._unstored(count * width)
            array = np.zeros((count, width), kind)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            changed = self._rows(sparse["indices"], index_kind, sparse["count"], 1)[:, 0]
            array = array.copy()
            array[changed] = self._rows(sparse["values"], kind, sparse["count"], width)
        if accessor.get("normalized") and kind.kind != "f":
            array = np.maximum(array.astype(np.float32) / np.iinfo(kind).max, -1)
        return array

    def _unstored(self, numbers: int) -> None:
        """Zeros take no room in the file, but they go with data that do."""
        for number in range(len(self.all("buffers"))):
            self._buffer(number)
        if numbers > 4 * self._size:
            raise self.draft.damaged("it claims more data than it holds")

    def _rows(self, source: Json, kind: np.dtype[Any], count: int, width: int) -> Array:
        view = self.view(source["bufferView"])
        size = kind.itemsize * width
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or size
        start = source.get("byteOffset", 0)
        if count == 0:
            return np.zeros((0, width), kind)
        if min(count, start, stride - size) < 0 or start + stride * (count - 1) + size > len(view):
            raise self.draft.damaged("it claims more data than it holds")
        return np.ndarray((count, width), kind, view, start, (stride, kind.itemsize))


def _number(text: str) -> float:
    """The standard lets an index or a count be written as 3.0."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def extension(owner: Json, name: str) -> Json | None:
    found: Json | None = (owner.get("extensions") or {}).get(name)
    return found
