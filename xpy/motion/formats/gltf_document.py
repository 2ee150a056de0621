"""A glTF 2.0 file in the making."""

import base64
import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpy.geometry.arrays import Array

_COMPONENTS = {"<f4": 5126, "<u2": 5123, "<u4": 5125}
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTICES, _INDICES = 34962, 34963


class Document:
    def __init__(self) -> None:
        self.tree: dict[str, Any] = {"asset": {"version": "2.0", "generator": "xpy"}}
        self._data = bytearray()

    def add(self, kind: str, **entry: Any) -> int:
        """Gives the number by which others refer to it."""
        self.tree.setdefault(kind, []).append(entry)
        return len(self.tree[kind]) - 1

    def accessor(self, rows: Array, kind: str = "<f4", target: int | None = None) -> int:
        table = np.ascontiguousarray(rows.reshape(len(rows), -1), kind)
        place = {"byteOffset": len(self._data), "byteLength": table.nbytes}
        view = self.add("bufferViews", buffer=0, **place, **({"target": target} if target else {}))
        self._data += table.tobytes() + bytes(-table.nbytes % 4)
        return self.add(
            "accessors",
            bufferView=view,
            componentType=_COMPONENTS[kind],
            count=len(table),
            type=_TYPES[table.shape[1]],
            min=table.min(0).tolist(),
            max=table.max(0).tolist(),
        )

    def primitive(
        self, triangles: Array, color: tuple[float, ...], name: str, **attributes: Array
    ) -> dict[str, Any]:
        paint = {"baseColorFactor": [*color, 1], "metallicFactor": 0, "roughnessFactor": 0.7}
        return {
            "attributes": {
                key: self.accessor(rows, "<u2" if key == "JOINTS_0" else "<f4", _VERTICES)
                for key, rows in attributes.items()
            },
            "indices": self.accessor(triangles.ravel(), "<u4", _INDICES),
            "material": self.add("materials", name=name, pbrMetallicRoughness=paint),
        }

    def pieces(self, is_binary: bool) -> Iterator[bytes]:
        """One .glb file, or one .gltf file with its data inside."""
        buffer: dict[str, Any] = {"byteLength": len(self._data)}
        if not is_binary:
            buffer["uri"] = "data:application/octet-stream;base64,"
            buffer["uri"] += base64.b64encode(self._data).decode()
        text = json.dumps({**self.tree, "buffers": [buffer]}, separators=(",", ":")).encode()
        if not is_binary:
            yield text + b"\n"
            return
        text += b" " * (-len(text) % 4)
        yield struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self._data))
        yield struct.pack("<I4s", len(text), b"JSON") + text
        yield struct.pack("<I4s", len(self._data), b"BIN\0") + self._data
