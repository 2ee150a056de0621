from rich.console import Console
from typer.testing import CliRunner

from devices.rig_kit import line, site_fixture  # noqa: F401
from xpy.cli.app import app
from xpy.show.watching import Board


def test_the_table_shows_poses_buttons_rates_and_faults(site):
    cable = site.plug()
    board = Board(site.serial("position = [0, 0, 2]", 'wand = "it:0"\nbody = "it:1"').station)
    board.render(0)
    poses = ["Pose(0, (1, 2, -0.5), (0.7071, 0, 0, 0.7071))"] * 30
    cable.send(line(*poses, "Buttons(0, {2})", "Fault('[hot]')", "Channels({1: 512})"))
    console = Console(width=120, record=True)
    console.print(board.render(0.5))
    rows = [" ".join(row.split()) for row in console.export_text().splitlines()]
    assert rows[1:] == [
        "it (lines) working 2",
        "it:0 tracked 60 1.000 2.000 1.500 0 0 90 2",
        "wand = it:0 tracked 1.000 2.000 1.500 0 0 90 2",
        "body = it:1 lost",
        "it channels: 1=512",
        "it faults: [hot] ×1",
    ]
    assert not board.is_well


def test_watching_a_missing_device_says_why_and_fails(site):
    rig = site.write('[[device]]\nname = "it"\ntype = "lines"\nport = "./gone"')
    result = CliRunner().invoke(app, ["devices", "watch", str(rig), "--seconds", "0.5"])
    assert result.exit_code == 1 and "it (lines)" in result.stdout
    assert result.stderr.count("there is no serial port") == 1


def test_a_fault_in_the_rig_stops_watch_and_run(site, studio):
    rig, scene = site.write("colour = 1"), studio.write("s.xp", "transform()")
    for words in (["devices", "watch"], ["run", str(scene), "--headless", "--rig"]):
        result = CliRunner().invoke(app, [*words, str(rig)])
        assert (
            result.exit_code == 1 and f'{rig}:2: error: a rig has no key "colour"' in result.stderr
        )
