import pytest

from devices.protocols import Cable, assert_pose, capture, driver, however_split, only
from xpy.devices.driver import Alive, Buttons, Fault, Hidden, Pose, Sticks
from xpy.geometry.rotations import about, to_quaternion

UPRIGHT = b"[1 0 0 0 1 0 0 0 1]"
BODY = b"[%d 1.000][1000 2000 3000 0 0 0]" + UPRIGHT


def test_the_captures():
    data = b"".join(capture(f"dtrack-{name}.txt") for name in ("real", "made-buttons", "made-lost"))
    found = however_split("dtrack", data)
    body, flystick, *again = only(Pose, found)
    assert_pose(
        body,
        0,
        (-0.475292, -0.567632, -0.053704),
        (0.378756, 0.923683, 0.045672, 0.035616),
        turn=1e-5,
    )
    assert_pose(
        flystick,
        "flystick0",
        (-0.048603, -0.122146, -0.38922),
        (0.623034, 0.446957, 0.562793, -0.308743),
        turn=1e-5,
    )
    assert again == [body, flystick]
    assert [each.down for each in only(Buttons, found)] == [set(), {1, 3}, {6}]
    assert [each.values for each in only(Sticks, found)] == [(0, 0), (0.13, -0.75), (-0.5, 0.25)]
    assert [each.sensor for each in only(Hidden, found)] == [0, "flystick0"]
    assert only(Fault, found) == []


def test_the_old_flystick_line():
    matrix = (
        b"[-0.241543 0.968868 -0.054332 -0.482366 -0.168461 -0.859619 -0.842010 -0.181427 0.508039]"
    )
    pose, buttons = driver("dtrack").feed(
        b"6df 1 [2 1.0 10] [1 2 3 19.6522 -57.3530 116.5992] " + matrix + b"\0"
    )
    assert_pose(
        pose, "flystick2", (0.001, 0.002, 0.003), (0.523936, -0.323605, -0.375847, 0.692467)
    )
    assert buttons == Buttons("flystick2", {2, 4})


def test_powerwall_axes_many_buttons_and_an_inverted_stick():
    line = b"6df2 2 1 [1 1 34 1][1000 2000 3000][0 0 -1 0 1 0 1 0 0][-2147483648 2 0.5]\n"
    pose, buttons, sticks = driver("dtrack", up="y", invert_x=True).feed(line)
    assert_pose(pose, "flystick1", (1, -3, 2), to_quaternion(about((0, 0, 1), 90)))
    assert (buttons.down, sticks.values) == ({32, 34}, (-0.5,))


def test_unknown_lines_are_skipped_and_the_last_needs_no_ending():
    found = driver("dtrack").feed(
        b"fr 1\nts 4.5\n3d 1 [1 1.0][1 2 3]\n6dcal 2\n6d 2 " + BODY % 0 + b" " + BODY % 5
    )
    assert [type(each) for each in found] == [Alive, Pose, Pose]


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (b"2000", b"nan"),
        (b"2000", b"1e999"),
        (b"2000", b"x"),
        (UPRIGHT, b"[1 0 0 0 1 0 0 0 -1]"),
        (UPRIGHT, b"[1 0 0]"),
    ],
)
def test_a_damaged_body_spoils_no_other(good, bad):
    fault, pose = driver("dtrack").feed(b"6d 2 " + (BODY % 0).replace(good, bad) + BODY % 1 + b"\n")
    assert (type(fault), pose.sensor) == (Fault, 1)


def test_it_reads_the_emulator():
    cable = Cable("dtrack", sensors=5)
    cable.source.down = 0b100010
    found = cable.run(0.1)
    cable.check(found, [0, "flystick0", 1, 2, 3], 1e-6, 1e-5)
    assert found[-2:] == [Buttons("flystick0", {2, 6}), Sticks("flystick0", (0.25, -0.5))]


def test_the_emulators_angles_agree_with_its_matrix():
    datagram = Cable("dtrack", sensors=1).device.tick(0)
    x, y, z = map(float, datagram.split(b"][")[1].split()[3:])
    (pose,) = only(Pose, driver("dtrack").feed(datagram))
    assert_pose(
        pose,
        0,
        pose.position,
        to_quaternion(about((1, 0, 0), x) @ about((0, 1, 0), y) @ about((0, 0, 1), z)),
    )
