"""The real window, on a screen of its own, with real keys and a real pointer."""

import json
import os
import queue
import subprocess
import threading
from contextlib import contextmanager

import needs
from cli.command import XPY

SCENE = """
    when start -> print ready after 0.2
    userTrigger(name = porch, box = "-9 2 0 9 90 3") {
        when enter -> %navigator.disable
        when enter -> %navigator.teleport 0 3 0 0
        when enter -> print entered
    }
    object(name = cube, size = 0.4, translate = "-1 5 1.7", grabbable = 1) {
        when grab -> print grabbed
        when drop -> print dropped
    }
    pointAtTrigger(sphere = "5 13 1.7 1") {
        when start -> print aimed
        when button1 -> print clicked
    }
    """


@contextmanager
def running(screen, *arguments):
    environment = os.environ | {"DISPLAY": screen}
    command = [*XPY, "run", *arguments, "--size", "400x300"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        lines = queue.Queue()
        reader = threading.Thread(
            target=lambda: [lines.put(line.strip()) for line in process.stdout]
        )
        reader.start()
        try:
            yield process, lambda: lines.get(timeout=60)
        finally:
            process.kill()
            reader.join()


def test_walking_into_a_trigger_clicking_and_carrying(studio, screen):
    xdotool = needs.program("xdotool", "xdotool")

    def do(*words):
        command = [xdotool, *map(str, words)]
        return subprocess.check_output(command, env={"DISPLAY": screen}, text=True, timeout=30)

    trace, dump = studio.folder / "t.json", studio.folder / "d.json"
    scene = studio.write("walk.xp", SCENE)
    with running(screen, scene, "--trace", trace, "--dump", dump) as (process, said):
        assert said() == "ready"
        window = do("search", "--name", "walk.xp").split()[0]
        do("windowfocus", window, "mousemove", "--window", window, 200, 20, "keydown", "w")
        assert said() == "entered"
        do("keyup", "w", "mousemove", "--window", window, 330, 150)
        assert said() == "aimed"
        do("click", 1)
        assert said() == "clicked"
        do("mousemove", "--window", window, 70, 150, "mousedown", 1)
        assert said() == "grabbed"
        do("mousemove", "--window", window, 330, 150)
        assert said() == "aimed"
        do("mouseup", 1)
        assert said() == "dropped"
        do("key", "Escape")
        assert process.wait(30) == 0
    events = [json.loads(line) for line in trace.read_text().splitlines()]
    assert [each["name"] for each in events if each["node"] == "porch"][1] == "enter"
    assert json.loads(dump.read_text())["nodes"]["cube"]["position"][0] > 0.9


def test_a_visit_plays_in_a_window(studio, screen):
    visit = studio.write("v.visit", "walk 0 3 over 0.5\nexpect porch.enter")
    with running(screen, studio.write("a.xp", SCENE), "--visit", visit) as (process, said):
        assert (said(), said(), process.wait(60)) == ("ready", "entered", 0)
