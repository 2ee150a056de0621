import numpy as np
import pytest
from typer.testing import CliRunner

from devices.rig_kit import line, site_fixture  # noqa: F401
from xpy.cli.app import app
from xpy.devices.calibration import CalibrationError, fit, save
from xpy.devices.rig import read_rig
from xpy.geometry.rotations import from_euler, from_quaternion
from xpy.show.calibrating import calibrate

POINTS = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1.5)])
TURN, PLACE = from_euler((170, 10, -40)), np.array([0.5, -1, 2.5])
TOUCHES = (POINTS - PLACE) @ TURN
RIG = """\
format = 1
# The transmitter hangs from the beam.
[[device]]
name = "it"
type = "dtrack"
address = "127.0.0.1:5000"
position = [9, 9, 9]  # by tape

# Who wears what.
[roles]
wand = "it:0"
"""


@pytest.mark.parametrize("count", [3, 4])
def test_a_placement_is_found_through_noise(count):
    noise = np.random.default_rng(0).normal(0, 0.001, (count, 3))
    placement = fit(TOUCHES[:count] + noise, POINTS[:count], 0.01)
    assert placement.position == pytest.approx(PLACE, abs=0.01)
    assert placement.rotation == pytest.approx(TURN, abs=0.005)


@pytest.mark.parametrize(
    ("touches", "points", "cause"),
    [
        (TOUCHES * 2.54, POINTS, "2.54 times"),
        (TOUCHES * (1, -1, 1), POINTS, "mirror image"),
        (TOUCHES * 0, POINTS, "did not move"),
        (TOUCHES[[0, 1, 3, 2]], POINTS, "is missed by"),
        (TOUCHES, POINTS * (1, 0, 0), "off one line"),
    ],
)
def test_touches_that_do_not_fit_are_explained(touches, points, cause):
    with pytest.raises(CalibrationError, match=cause):
        fit(touches, points, 0.03)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saving_changes_only_the_placement(tmp_path, newline):
    (path := tmp_path / "rig.toml").write_text(RIG, newline=newline)
    path.chmod(0o640)
    save(read_rig(path).file, "it", fit(TOUCHES, POINTS, 0.01))
    placement = read_rig(path).devices["it"].placement
    assert placement.position == pytest.approx(PLACE)
    assert from_quaternion(placement.orientation) == pytest.approx(TURN)
    lines = path.read_bytes().decode().split(newline)
    assert lines.pop(7).startswith("rotate = ")
    assert lines == RIG.replace("[9, 9, 9]", "[0.5, -1.0, 2.5]").split("\n")
    assert (path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o640, [path])


def test_an_operator_touches_each_point_with_the_wands_tip(site, capsys):
    cable = site.plug()
    site.serial("position = [9, 9, 9]", 'wand = { sensor = "it:0", offset = [0, 0.25, 0] }')

    def operator():
        yield line("Hidden(0)", "Buttons(0, set())")
        yield line("Buttons(0, {1})", "Buttons(0, set())")
        yield from [line("Hidden(0)")] * 40
        for shaky, (x, y, z) in zip((1, 0, 0, 0, 0), TOUCHES[[0, 0, 1, 2, 3]], strict=True):
            yield line("Buttons(0, {1})", "Buttons(0, set())")
            for count in range(40):
                yield line(f"Pose(0, ({x + shaky * count / 100}, {y - 0.25}, {z}))")

    acts = operator()
    found = calibrate(site.station, "wand", POINTS, 0.03, bool, lambda _: cable.send(next(acts)))
    assert found.position == pytest.approx(PLACE) and found.rotation == pytest.approx(TURN)
    said = capsys.readouterr().err
    assert (said.count("not being tracked"), said.count("moved")) == (1, 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("--point 0,0,0", "three or more"), ("--point 0,0", "3 values"), ("--role hed", "no role")],
)
def test_wrong_usage_is_refused(tmp_path, flags, cause):
    (path := tmp_path / "rig.toml").write_text(RIG)
    points = "" if "point" in flags else " --point 0,0,0 --point 1,0,0 --point 0,1,0"
    result = CliRunner().invoke(app, ["devices", "calibrate", str(path), *(flags + points).split()])
    assert result.exit_code == 2 and cause in result.output
