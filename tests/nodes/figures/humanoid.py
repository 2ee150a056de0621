"""Makes a skinned person as glTF, with the habits of real exporters.

The bones point along their own Y, in centimetres, under a node that scales them to metres.
`python tests/nodes/figures/humanoid.py scenes/models/person.glb` makes the one in the scenes.
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np

from xpy.geometry.rotations import facing, to_quaternion

TRUNK = ["hips", "spine", "chest", "neck", "head"]
LIMBS = ["Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"]
NAMINGS = {
    "mixamo": ("mixamorig:{}", "Hips Spine Spine1 Neck Head", "mixamorig:{Side}{}", "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase"),
    "unreal": ("{}", "pelvis spine_01 spine_02 neck_01 head", "{}_{s}", "clavicle upperarm lowerarm hand thigh calf foot ball"),
    "vrm": ("J_Bip_C_{}", "Hips Spine Chest Neck Head", "J_Bip_{S}_{}", "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase"),
    "rigify": ("DEF-{}", "spine spine.001 spine.003 spine.004 head", "DEF-{}.{S}", "shoulder upper_arm forearm hand thigh shin foot toe"),
    "biped": ("Bip01 {}", "Pelvis Spine Spine1 Neck Head", "Bip01 {S} {}", "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0"),
    "nonsense": ("{}", "b0 b1 b2 b3 b4", "{}{S}", "q1 q2 q3 q4 q5 q6 q7 q8"),
}  # fmt: skip
SKIN, SHIRT, TROUSERS, SHOES = (0.75, 0.45, 0.3), (0.7, 0.08, 0.06), (0.05, 0.1, 0.3), (0.03,) * 3


def names(naming):
    """By role."""
    middle, trunk, sided, limbs = NAMINGS[naming]
    found = {role: middle.format(word) for role, word in zip(TRUNK, trunk.split(), strict=True)}
    for side in ("left", "right"):
        marks = {"Side": side.title(), "S": side[0].upper(), "s": side[0]}
        words = zip(LIMBS, limbs.split(), strict=True)
        found |= {side + part: sided.format(word, **marks) for part, word in words}
    return found


def _bones(droop, legs):
    """Role: parent, start, end, radii, colour. Y is up and it faces +Z."""
    hip = 8 + 84 * legs
    bones = {
        "hips": (None, (0, hip + 4, 0), (0, hip + 12, 0), (14, 13), TROUSERS),
        "spine": ("hips", (0, hip + 12, 0), (0, hip + 28, 0), (13, 13.5), SHIRT),
        "chest": ("spine", (0, hip + 28, 0), (0, hip + 44, 0), (13.5, 14), SHIRT),
        "neck": ("chest", (0, hip + 54, 0), (0, hip + 62, 0), (4.5, 4.5), SKIN),
        "head": ("neck", (0, hip + 62, 0), (0, hip + 74, 0), (7, 10), SKIN),
    }
    for side, out in (("left", 1), ("right", -1)):
        arm = np.array([out * np.cos(np.radians(droop)), -np.sin(np.radians(droop)), 0])
        top, x = np.array([18 * out, hip + 49, 0]), 8.5 * out
        limb = [
            ("chest", (4 * out, hip + 49, 0), top, (6, 6), SHIRT),
            (side + "Shoulder", top, top + 28 * arm, (5.5, 4.3), SHIRT),
            (side + "UpperArm", top + 28 * arm, top + 53 * arm, (4, 3), SKIN),
            (side + "LowerArm", top + 53 * arm, top + 64 * arm, (3, 3.6), SKIN),
            ("hips", (x, hip, 0), (x, 8 + 42 * legs, 0), (8.5, 6), TROUSERS),
            (side + "UpperLeg", (x, 8 + 42 * legs, 0), (x, 8, 0), (6, 4.3), TROUSERS),
            (side + "LowerLeg", (x, 8, 0), (x, 4, 11), (5, 4), SHOES),
            (side + "Foot", (x, 4, 11), (x, 3.5, 17), (4, 3.5), SHOES),
        ]
        bones |= {side + part: bone for part, bone in zip(LIMBS, limb, strict=True)}
    return bones


def _capsule(start, end, radii):
    latitudes, angles = np.radians([-90, -50, -20, 0, 0, 20, 50, 90]), np.arange(12) * np.pi / 6
    up, around = np.meshgrid(latitudes, angles, indexing="ij")
    ball = np.stack([np.cos(up) * np.cos(around), np.sin(up), np.cos(up) * np.sin(around)], -1)
    normals, half = ball.reshape(-1, 3) @ facing(np.subtract(end, start)).T, np.repeat([0, 1], 48)
    grid = np.arange(96).reshape(8, 12)
    a, b, c, d = grid[:-1], np.roll(grid[:-1], -1, 1), np.roll(grid[1:], -1, 1), grid[1:]
    points = np.array([start, end])[half] + normals * np.array(radii)[half, None]
    return points, normals, np.stack([a, c, b, a, d, c], -1).ravel(), half


def person(naming="mixamo", droop=45, legs=1.0):
    """The bytes of a .glb. `droop` is 0 for a T pose, and 90 for arms down."""
    bones, called = _bones(droop, legs), names(naming)
    roles = list(bones)
    nodes, worlds, parts = [], [], []
    for number, (role, (parent, start, end, radii, color)) in enumerate(bones.items()):
        world = np.eye(4)
        world[:3, :3], world[:3, 3] = facing(np.subtract(end, start)), start
        worlds.append(world)
        above = roles.index(parent) if parent else number
        local = np.linalg.inv(worlds[above]) @ world if parent else world
        turn = np.roll(to_quaternion(local[:3, :3]), -1).tolist()
        nodes.append({"name": called[role], "translation": local[:3, 3].tolist(), "rotation": turn})
        if parent:
            nodes[above].setdefault("children", []).append(number)
        shapes = [(start, end, radii, color)]
        if role == "head":
            eyes = [np.add(end, (x, -1, 8.6)) for x in (-3.6, 3.6)]
            shapes += [(eye, np.add(eye, (0, 0.5, 0)), (1.4, 1.4), SHOES) for eye in eyes]
        for *shape, paint in shapes:
            points, normals, faces, half = _capsule(*shape)
            own = np.where(half | (role == "head"), 1, 0.75)[:, None]
            parts.append((
                points / 100, normals, np.tile(paint, (96, 1)), faces + 96 * len(parts),
                np.tile([number, above, 0, 0], (96, 1)), np.hstack([own, 1 - own, 0 * own, 0 * own]),
            ))  # fmt: skip
    scale = np.diag([0.01, 0.01, 0.01, 1])
    binds = np.linalg.inv(scale @ np.array(worlds)).mT.reshape(-1, 16)
    arrays = [*map(np.concatenate, zip(*parts, strict=True)), binds]
    kinds = ["VEC3 <f4"] * 3 + ["SCALAR <u2", "VEC4 <u2", "VEC4 <f4", "MAT4 <f4"]
    data, views, accessors = b"", [], []
    for array, (kind, code) in zip(arrays, map(str.split, kinds), strict=True):
        raw = array.astype(code).tobytes()
        accessors.append({"bufferView": len(views), "count": len(array), "type": kind, "componentType": 5126 if "f" in code else 5123})  # fmt: skip
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(raw)})
        data += raw + bytes(-len(raw) % 4)
    stored = arrays[0].astype("f4")
    accessors[0] |= {"min": stored.min(0).tolist(), "max": stored.max(0).tolist()}
    attributes = {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2, "JOINTS_0": 4, "WEIGHTS_0": 5}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [len(nodes), len(nodes) + 1]}],
        "nodes": [*nodes, {"name": "Armature", "scale": [0.01] * 3, "children": [0]}, {"mesh": 0, "skin": 0}],
        "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": 6}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 3, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.8}}],
        "accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(data)}],
    }  # fmt: skip
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(person())
