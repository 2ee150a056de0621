import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assets.samples import refusal, write
from xpy.assets.files import AssetError, decode, find_file, read_bytes, read_text, replacing

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def test_an_error_reads_as_a_sentence_and_can_cross_processes():
    assert str(AssetError(Path("a.obj"), "it is empty")) == "a.obj: it is empty"
    error = pickle.loads(pickle.dumps(AssetError(Path("a.obj"), "it is odd", 7)))
    assert str(error) == "a.obj, line 7: it is odd"


@pytest.mark.parametrize(
    "name", ["Art/Café.obj", "art\\CAFÉ.OBJ", "./art/cafe\u0301.obj", "art/../art/café.obj"]
)
def test_names_are_forgiven(tmp_path, name):
    path = write(tmp_path / "Art" / "Café.obj", "")
    assert find_file(tmp_path, name).samefile(path)


@pytest.mark.parametrize("name", ["", ".", "..", "art", "b.obj", "art/a.obj/b", "a\0", "a" * 999])
def test_what_is_not_a_file_is_not_found(tmp_path, name):
    write(tmp_path / "art" / "a.obj", "")
    assert find_file(tmp_path, name, [".glb"]) is None


def test_other_suffixes_are_tried_in_order_after_the_name_itself(tmp_path):
    for name in ("a.stl", "a.obj", "a.pfb"):
        write(tmp_path / name, "")
    assert find_file(tmp_path, "a.pfb", [".obj"]).name == "a.pfb"
    assert find_file(tmp_path, "a.iv", [".glb", ".obj", ".stl"]).name == "a.obj"


def test_reading_bytes(tmp_path):
    path = write(tmp_path / "a", b"12345")
    assert read_bytes(path, 5) == b"12345"
    for wrong, cause in {
        path: "larger than the limit",
        tmp_path: "folder",
        tmp_path / "b": "no such file",
        tmp_path / "b\0": "no such file",
    }.items():
        assert cause in refusal(wrong, lambda path: read_bytes(path, 4)).cause


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_text_however_it_was_saved(tmp_path, encoding, end):
    path = write(tmp_path / "a", f"“Café”{end}{end}5 €{end}".encode(encoding))
    assert read_text(path, 999) == "“Café”\n\n5 €\n"


def test_two_encodings_in_one_file():
    assert decode("椅子 é ".encode() + "é".encode("cp1252")) == "椅子 é é"


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cf"])))
def test_any_unicode_text_survives(text):
    for encoding in ("utf-8", "utf-16", "utf-32"):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{\\rtf1 box}", "rich text"),
        ("box".encode("utf-16")[:-1], "cut short"),
        (b"a picture, with a \0 in", "not plain text"),
    ],
)
def test_what_is_not_text(tmp_path, data, cause):
    assert cause in refusal(write(tmp_path / "a", data), lambda path: read_text(path, 99)).cause


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    path = write(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    with replacing(path) as draft:
        draft.write_text("new")
        assert path.read_text() == "old"
    assert path.read_text() == "new"
    assert list(tmp_path.iterdir()) == [path]
