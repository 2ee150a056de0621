import pytest

from assets.samples import STL, TRIANGLE, binary_stl, close, corners, refusal, write
from xpy.assets.models import load_model


@pytest.mark.parametrize(
    "data",
    [binary_stl(b"solid facet vertex"), binary_stl(count=0), binary_stl() + b"\r\n", STL.upper()],
    ids=["binary that says solid", "no count", "padded", "capitals"],
)
def test_exporters_habits(tmp_path, data):
    close(corners(load_model(write(tmp_path / "a.stl", data))), [TRIANGLE])


def test_several_solids(tmp_path):
    close(corners(load_model(write(tmp_path / "a.stl", STL * 2))), [TRIANGLE] * 2)


@pytest.mark.parametrize(("header", "color"), [(b"", 0xFC00), (b"COLOR=\0\0\0\0", 0x001F)])
def test_both_ways_of_saying_red(tmp_path, header, color):
    model = load_model(write(tmp_path / "a.stl", binary_stl(header, color)))
    close(model.parts[0].mesh.colors, [(1, 0, 0, 1)] * 3)


def test_a_facet_with_two_corners(tmp_path):
    error = refusal(write(tmp_path / "a.stl", STL.replace("vertex 0 0 0", "")))
    assert "fewer than three corners" in error.cause
    assert error.line == 8


def test_a_file_cut_between_facets_is_shown_with_a_warning(tmp_path):
    model = load_model(write(tmp_path / "a.stl", STL.partition("endsolid")[0]))
    assert "may be missing" in model.warnings[0]
