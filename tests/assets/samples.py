"""Small model files, and what tests ask of any model."""

import base64
import io
import json
import struct

import numpy as np
import PIL.Image
import pytest

from xpy.assets.files import AssetError
from xpy.assets.models import load_model

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)

# Every sample is this triangle, whose sides differ so that any swap of axes shows.
TRIANGLE = np.array([(0, 0, 0), (1.5, 0, 0), (0, 2.5, -3.25)])
STOOD_UP = np.array([(0, 0, 0), (1.5, 0, 0), (0, 3.25, 2.5)])

OBJ = """\
# Café chair
mtllib chair.mtl
v 0 0 0
v 1.5 0 0
v 0 2.5 -3.25
vt 0 0
vt 1 0
vt 0 0.75
usemtl rosé
f 1/1 2/2 3/3
"""
MTL = """\
# Café colours
newmtl rosé
Kd 1.0 0.5 0.0
Ns 250.0
d 0.75
"""
STL = """\
solid café
  facet normal 0 0.79 0.61
    outer loop
      vertex 0 0 0
      vertex 1.5 0 0
      vertex 0 2.5 -3.25
    endloop
  endfacet
endsolid café
"""
PLY = """\
ply
format ascii 1.0
comment Café chair
element vertex 3
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
end_header
0 0 0
1.5 0 0
0 2.5 -3.25
3 0 1 2
"""
EGG = """\
<CoordinateSystem> { Z-up }
<Comment> { "Café chair" }
<VertexPool> pool {
  <Vertex> 1 { 0 0 0 <UV> { 0 0 } }
  <Vertex> 2 { 1.5 0 0 <UV> { 1 0 } }
  <Vertex> 3 { 0 2.5 -3.25 <UV> { 0 0.75 } }
}
<Polygon> {
  <RGBA> { 1 0.5 0 1 }
  <VertexRef> { 1 2 3 <Ref> { pool } }
}
"""
DAE = """\
<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset>
    <unit name="meter" meter="1"/>
    <up_axis>Z_UP</up_axis>
  </asset>
  <library_effects>
    <effect id="effect"><profile_COMMON><technique sid="common"><lambert>
      <diffuse><color>1 0.5 0 1</color></diffuse>
    </lambert></technique></profile_COMMON></effect>
  </library_effects>
  <library_materials>
    <material id="paint" name="rosé"><instance_effect url="#effect"/></material>
  </library_materials>
  <library_geometries>
    <geometry id="shape" name="café"><mesh>
      <source id="places">
        <float_array id="xyz" count="9">0 0 0 1.5 0 0 0 2.5 -3.25</float_array>
        <technique_common><accessor source="#xyz" count="3" stride="3">
          <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
        </accessor></technique_common>
      </source>
      <source id="map">
        <float_array id="st" count="6">0 0 1 0 0 0.75</float_array>
        <technique_common><accessor source="#st" count="3" stride="2">
          <param name="S" type="float"/><param name="T" type="float"/>
        </accessor></technique_common>
      </source>
      <vertices id="corners"><input semantic="POSITION" source="#places"/></vertices>
      <triangles material="slot" count="1">
        <input semantic="VERTEX" source="#corners" offset="0"/>
        <input semantic="TEXCOORD" source="#map" offset="0" set="0"/>
        <p>0 1 2</p>
      </triangles>
    </mesh></geometry>
  </library_geometries>
  <library_visual_scenes>
    <visual_scene id="room"><node id="chair"><instance_geometry url="#shape">
      <bind_material><technique_common>
        <instance_material symbol="slot" target="#paint"/>
      </technique_common></bind_material>
    </instance_geometry></node></visual_scene>
  </library_visual_scenes>
  <scene><instance_visual_scene url="#room"/></scene>
</COLLADA>
"""


class Gltf(dict):
    """Starts as one node that shows TRIANGLE."""

    def __init__(self):
        super().__init__(asset={"version": "2.0"}, bufferViews=[], accessors=[])
        self.data = b""
        self.attributes = {"POSITION": self.array(TRIANGLE)}
        self.primitive = {"attributes": self.attributes}
        self.node = {"mesh": 0, "name": "café"}
        self.update(meshes=[{"primitives": [self.primitive]}], nodes=[self.node])

    def add(self, kind, **item):
        self.setdefault(kind, []).append(item)
        return len(self[kind]) - 1

    def view(self, data, **more):
        start, self.data = len(self.data), self.data + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def array(self, rows, kind="f4", **more):
        array = np.array(rows, kind).reshape(len(rows), -1)
        return self.add(
            "accessors",
            bufferView=self.view(array.tobytes()),
            componentType={"u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}[kind],
            count=len(array),
            type={1: "SCALAR", 16: "MAT4"}.get(array.shape[1], f"VEC{array.shape[1]}"),
            **more,
        )

    def texture(self, **more):
        image = self.add("images", bufferView=self.view(png([[RED], [BLUE]])))
        return self.add("textures", source=image, **more)

    def animate(self, path, times, values, node=0, blend="LINEAR", name="go"):
        sampler = {"input": self.array(times), "output": self.array(values), "interpolation": blend}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", name=name, samplers=[sampler], channels=[channel])

    def text(self, uri=None):
        uri = uri or f"data:application/octet-stream;base64,{base64.b64encode(self.data).decode()}"
        buffers = [{"byteLength": len(self.data), "uri": uri}]
        return json.dumps({"buffers": buffers} | self, indent=1, ensure_ascii=False) + "\n"

    def binary(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.data)}]} | self).encode()
        chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.data)
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def binary_stl(header=b"", color=0, count=1):
    return struct.pack("<80sI12fH", header, count, 0, 0, 0, *TRIANGLE.flat, color)


def binary_ply(order="<", faces=((0, 1, 2),), vertices=TRIANGLE):
    name = {"<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = PLY[: PLY.index("0 0 0")].replace("ascii", name)
    header = header.replace("vertex 3", f"vertex {len(vertices)}")
    header = header.replace("face 1", f"face {len(faces)}")
    lists = (struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces)
    return header.encode() + np.array(vertices, f"{order}f4").tobytes() + b"".join(lists)


def png(rows):
    file = io.BytesIO()
    PIL.Image.fromarray(np.array(rows, np.uint8)).save(file, "PNG")
    return file.getvalue()


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def refusal(path, load=load_model):
    with pytest.raises(AssetError) as raised:
        load(path)
    assert raised.value.path == path
    assert str(raised.value).startswith(str(path))
    return raised.value


def corners(model, pose=None):
    """(F, n, 3) the corners of all its faces."""
    pairs = zip(model.parts, model.vertices(pose), strict=True)
    return np.concatenate([vertices[part.mesh.faces] for part, vertices in pairs])


def areas(model):
    """(F, 3) the direction that each triangle faces, as long as its area."""
    a, b, c = corners(model).astype(float).swapaxes(0, 1)
    return np.cross(b - a, c - a) / 2


def close(values, expected, within=1e-5):
    np.testing.assert_allclose(values, expected, rtol=0, atol=within)
