"""`xpy puppet`, and its window on a screen of its own."""

import pytest
from typer.testing import CliRunner

from cli.test_view import windowed
from xpy.cli.app import app
from xpy.motion import load

NOD = "format 1\nseconds 1\nNod x 0 -30"


def puppet(*words):
    return CliRunner().invoke(app, ["puppet", *map(str, words)], env={"COLUMNS": "200"})


def test_a_queue_is_written_the_same_for_the_same_seed(studio, monkeypatch):
    monkeypatch.chdir(studio.folder)
    studio.write("mine.puppet", puppet("clap", "--print").stdout)
    for name, words in {"a": "clap --seed 1", "b": "mine --seed 1", "c": "clap --seed 2"}.items():
        assert puppet("clap", *words.split(), "--noise", "--out", f"{name}.bvh").exit_code == 0
    a, b, c = ((studio.folder / f"{name}.bvh").read_bytes() for name in "abc")
    assert a == b != c and len(load("a.bvh")) == 15 + 2 * 36


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("rumba --out a.bvh", 1, 'Did you mean "rhumba"'),
        ("bad.puppet --out a.bvh", 1, "bad.puppet, line 4"),
        ("--out a.bvh", 2, "one or more"),
        ("clap --out bad.puppet", 2, ".bvh"),
        ("clap --out no/a.bvh", 2, "no folder"),
    ],
)
def test_mistakes_write_nothing(studio, monkeypatch, words, status, said):
    monkeypatch.chdir(studio.folder)
    bad = studio.write("bad.puppet", f"{NOD}\nNod y sideways")
    result = puppet(*words.split())
    assert (result.exit_code, said in result.output) == (status, True)
    assert list(studio.folder.iterdir()) == [bad]


def test_the_window_queues_clears_and_never_saves_over_a_file(studio, screen, monkeypatch):
    monkeypatch.chdir(studio.folder)
    studio.write("nod.puppet", NOD)
    earlier = studio.write("puppet.bvh", "an earlier save")
    with windowed(screen, "Puppet", "puppet", "clap", "--seed", 3, "--size", "480x420") as window:
        window.do("key", "s")
        assert window.said() == "Saved puppet-2.bvh"
        # Clear, noise and the user's own motion, each followed by a save, which shows it is done.
        for y in (312, 280, 216):
            window.do("mousemove", "--window", window.id, 430, y, "click", 1, "key", "s")
            if y == 216:
                assert window.said() == "Saved puppet-3.bvh"
            else:
                assert window.said() == "There is nothing to save yet"
    puppet("clap", "--out", "clap.bvh")
    puppet("nod", "--noise", "--seed", 3, "--out", "nod.bvh")
    assert earlier.read_text() == "an earlier save"
    assert (load("puppet-2.bvh").values == load("clap.bvh").values).all()
    assert (load("puppet-3.bvh").values == load("nod.bvh").values).all()
