import math

import pytest
from pythonosc.osc_message_builder import build_msg

from devices.protocols import Cable, assert_pose, driver, only
from xpy.devices.driver import Alive, Buttons, Fault, Pose, Sticks
from xpy.geometry.rotations import from_quaternion

T1 = bytes.fromhex(
    "2f564d43 2f457874 2f547261 2f506f73 00000000 2c736666 66666666 66000000"
    "54310000 3f800000 3fc00000 c0000000 00000000 00000000 00000000 3f800000"
)


def message(address, *arguments):
    return build_msg("/VMC/Ext/" + address, list(arguments)).dgram


def placed(address, x=0.0, turn=(0.0, 0.0, 0.0, 1.0)):
    return message(address, "A", x, 0.0, 0.0, *turn)


def bundle(*parts):
    return b"#bundle\0" + bytes(8) + b"".join(len(part).to_bytes(4) + part for part in parts)


def test_a_message_alone_nested_or_end_to_end():
    deep = T1
    for _ in range(2000):
        deep = bundle(deep)
    other = message("Bone/Pos", "Hips", b"blob!", True, 3)
    found = driver("vmc").feed(T1 + other + deep + bundle(other, bundle(T1), T1) + T1)
    assert len(found) == 5
    for pose in found:
        assert_pose(pose, "T1", (1, -2, 1.5), (1, 0, 0, 0))


def test_a_turn_about_unitys_y_is_to_the_right():
    (pose,) = driver("vmc").feed(placed("Hmd/Pos", turn=(0.0, math.sqrt(0.5), 0.0, math.sqrt(0.5))))
    assert from_quaternion(pose.orientation)[:, 1] == pytest.approx((1, 0, 0), abs=1e-6)


@pytest.mark.parametrize(
    ("scale", "expected"), [("auto", [2]), ("device", [2]), ("avatar", [1, 1])]
)
def test_the_two_scales_are_never_mixed(scale, expected):
    decoder = driver("vmc", scale=scale)
    found = decoder.feed(
        bundle(placed("Con/Pos", 1.0), placed("Con/Pos/Local", 2.0))
    ) + decoder.feed(placed("Con/Pos", 1.0))
    assert [pose.position[0] for pose in only(Pose, found)] == expected


@pytest.mark.parametrize(
    "bad",
    [
        placed("Tra/Pos", math.nan),
        placed("Tra/Pos", turn=(0.0,) * 4),
        message("Tra/Pos", "A", 1),
        T1[:-4],
    ],
)
def test_a_damaged_message_spoils_no_other(bad):
    assert [type(each) for each in driver("vmc").feed(bundle(bad, T1))] == [Fault, Pose]


def test_inputs_are_numbered_by_the_rig():
    decoder = driver("vmc", hand="left", inputs="A,B")

    def press(action, name, is_left=1):
        return decoder.feed(message("Con", action, name, is_left, 0, 0, 0.0, 0.0, 0.0))

    assert press(1, "B") + press(1, "A") + press(0, "B") == [
        Buttons(None, down) for down in ({2}, {1, 2}, {1})
    ]
    assert press(1, "B", is_left=0) == [Alive()]
    assert "'Pinch'" in press(1, "Pinch")[0].text


def test_it_reads_the_emulator():
    cable = Cable("vmc", avatar=0.5)
    cable.source.down = 0b10
    found = cable.run(0.1)
    cable.check(found, ["Head", "RightHand", "LeftHand", "Tracker1"], 1e-6, 1e-5)
    assert only(Buttons, found) == [Buttons(None, {2})]
    assert found[-1] == Sticks(None, (0.25, -0.5))
