import os
import subprocess
import sys

import pytest

import needs
from display.stage import AHEAD, BLUE, GREEN, RED, Stage, at, unlit
from xpy.display.display import Display
from xpy.display.errors import DisplayError, has_screen
from xpy.display.events import WindowEvents

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only X11 and EGL can be absent")

DRAW = """
from display.stage import AHEAD, Stage
from xpy.display.display import Display, DisplayError
try:
    display = Display((8, 8), windowed={windowed})
    display.draw(Stage().frame(sky_color=(0, 1, 0)), AHEAD)
    print(display.picture()[0, 0])
except DisplayError as error:
    print(error)
"""


def run(program, **environment):
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=needs.ROOT / "tests",
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_displays_live_together_and_outlive_each_other(fresh):
    shared = unlit()
    displays = [fresh((16, 16)), fresh((33, 21))]
    stages = [Stage(), Stage()]
    stages[0].add(shared, color=(1, 0, 0))
    stages[1].add(shared, color=(0, 1, 0))
    for display, stage in zip(displays, stages, strict=True):
        display.draw(stage.frame(), AHEAD)
    assert [at(display.picture()) for display in displays] == [RED, GREEN]
    displays[0].close()
    stages[1].color[0] = (0, 0, 1, 1)
    displays[1].draw(stages[1].frame(), AHEAD)
    assert at(displays[1].picture()) == BLUE


def test_a_hidden_display_has_no_events_until_it_is_closed(fresh, stage):
    display = fresh((16, 9))
    assert display.poll() == WindowEvents(size=(16, 9))
    with pytest.raises(DisplayError, match="nothing has been drawn"):
        display.picture()
    display.close()
    assert display.poll().closed
    with pytest.raises(DisplayError, match="closed"):
        display.draw(stage.frame(), AHEAD)


@pytest.mark.parametrize("size", [(0, 10), (1_000_000, 10)])
def test_an_impossible_size_is_refused(fresh, size):
    with pytest.raises(DisplayError, match=f"Cannot draw {size[0]}x10"):
        fresh(size)


def test_a_display_left_open_makes_no_noise_even_at_exit(display):
    assert run(DRAW.format(windowed=False)) == "[  0 255   0]\n"


@on_linux
def test_with_no_screen_no_window_is_tried():
    assert not has_screen()
    with pytest.raises(DisplayError, match="DISPLAY is not set"):
        Display((8, 8), windowed=True)


@on_linux
def test_a_screen_that_does_not_answer_is_named():
    assert "nonsense does not answer" in run(DRAW.format(windowed=True), DISPLAY="nonsense")


@on_linux
@pytest.mark.parametrize("variable", ["__EGL_VENDOR_LIBRARY_DIRS", "LD_LIBRARY_PATH"])
def test_a_missing_driver_or_library_names_the_packages(tmp_path, variable):
    (tmp_path / "libEGL.so.1").touch()
    said = run(DRAW.format(windowed=False), **{variable: str(tmp_path)})
    assert "apt install libegl1 libgl1 libopengl0 libgl1-mesa-dri" in said


def test_a_shader_that_the_driver_refuses_is_reported_once(display):
    program = """
from display.stage import AHEAD, Stage
from xpy.display import display, shaders
source = shaders._source
shaders._source = lambda name: source(name) + "?" * (name == "sky.frag.glsl")
shown = display.Display((8, 8), windowed=False, warn=print)
for _ in range(3):
    shown.draw(Stage().frame(horizon_color=(1, 1, 1)), AHEAD)
"""
    assert run(program).count("refused their shaders") == 1


def test_the_plain_data_loads_no_panda():
    modules = "xpy.display.view, xpy.display.events, xpy.display.errors, xpy.devices.gamepad"
    assert run(f"import sys, {modules}; print('panda3d' in sys.modules)") == "False\n"
