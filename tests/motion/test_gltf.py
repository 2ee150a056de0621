import json
import struct

import numpy as np
import pytest

from motion.figures import close, monster, stroll
from xpy.assets.models import load_model
from xpy.geometry.rotations import Y_UP_TO_Z_UP, from_quaternion
from xpy.motion import exp, export_gltf, measure, multiply, rotate, save


def tree_of(path):
    data = path.read_bytes()
    assert struct.unpack_from("<4sII", data) == (b"glTF", 2, len(data))
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def figure_at(model, seconds):
    """The bones' vertices, in the file's own Y-up axes."""
    pose = model.pose("Motion", seconds)
    return max(model.vertices(pose), key=lambda points: np.ptp(points[:, 2])) @ Y_UP_TO_Z_UP


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
@pytest.mark.parametrize("is_z_up", [False, True])
def test_the_figure_stands_on_the_ground_in_metres_and_moves_as_the_motion_does(
    tmp_path, name, is_z_up
):
    motion = stroll()
    turns, slides, tip = (
        motion.quaternions().copy(),
        motion.translations().copy(),
        exp([is_z_up * np.pi / 2, 0, 0]),
    )
    turns[:, 0], slides[:, 0] = multiply(tip, turns[:, 0]), rotate(tip, slides[:, 0] + (0, 300, 0))
    save(motion.with_poses(turns, slides), tmp_path / name)
    model = load_model(tmp_path / name)
    assert model.animations == {"Motion": pytest.approx(motion.duration)}
    for frame in (0, 41, 100):
        points, joints = figure_at(model, frame / 30), motion.positions()[frame] / 100
        close([points[:, 1].min(), points[:, 1].max()], [0, 1.75], 0.05)
        assert np.linalg.norm(joints[:, None] - points, axis=-1).min(1).max() < 0.015


def test_the_camera_sees_the_whole_walk_from_the_side_and_there_is_light(tmp_path):
    motion = stroll()
    export_gltf(motion, tmp_path / "a.glb", height=3)
    tree = tree_of(tmp_path / "a.glb")
    (node,) = (node for node in tree["nodes"] if "camera" in node)
    lens = tree["cameras"][0]["perspective"]
    points = motion.positions() * 3 / measure(motion).height - node["translation"]
    seen = points @ from_quaternion(np.roll(node["rotation"], 1))
    picture = seen[..., :2] / -seen[..., 2:] / np.tan(lens["yfov"] / 2) / (lens["aspectRatio"], 1)
    assert abs(picture).max() < 1
    assert picture[0, 0, 0] < -0.5 < 0.5 < picture[-1, 0, 0]
    assert lens["znear"] < (-seen[..., 2]).min() < (-seen[..., 2]).max() < lens["zfar"]
    suns = [
        from_quaternion(np.roll(each["rotation"], 1))
        for each in tree["nodes"]
        if "extensions" in each
    ]
    assert [sun[1, 2] > 0 for sun in suns] == [True, True]


@pytest.mark.parametrize("follow", [False, True])
def test_the_camera_moves_only_to_follow(tmp_path, follow):
    export_gltf(stroll(), tmp_path / "a.glb", follow=follow)
    tree = tree_of(tmp_path / "a.glb")
    (animation,) = tree["animations"]
    tracks = [
        tree["accessors"][animation["samplers"][channel["sampler"]]["output"]]
        for channel in animation["channels"]
        if "camera" in tree["nodes"][channel["target"]["node"]]
    ]
    assert [each["max"][2] - each["min"][2] for each in tracks] == [pytest.approx(4.2)] * follow


@pytest.mark.parametrize("seed", range(8))
def test_any_skeleton_is_exported(tmp_path, seed):
    save(monster(seed, frames=1 + seed % 3, tilted=seed % 2), tmp_path / "a.glb")
    assert np.isfinite(load_model(tmp_path / "a.glb").bounds).all()
