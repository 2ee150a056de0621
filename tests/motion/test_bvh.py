import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motion.figures import BVH, close, monster, plainly, turn
from xpy.motion import AssetError, compiled, load, save
from xpy.motion.formats import bvh_reader, text

pytestmark = pytest.mark.usefixtures("engine")
HEAD = BVH[: BVH.index("0 0 0 0 0 0 0")]


def same(put, changed, name="a.bvh"):
    plain, found = load(put("plain.bvh", BVH)), load(put(name, changed))
    close(found.positions(), plain.positions())
    assert found.rate == 30
    return found


def test_a_plain_file(put):
    motion = load(put("a.bvh", BVH))
    assert (motion.skeleton.names, motion.warnings) == (("Hips", "Arm", "Hand"), ())
    close(motion.positions()[1], [[1, 2, 3], [1, 4, 3], [1, 7, 3]])
    assert motion.values[2].tolist() == [1.5, -7.5, 0, 10, 20, 30, 40, 50, 60, 70, 80, 90]
    assert motion.skeleton.ends[2].tolist() == [1, 0, 0]


@pytest.mark.parametrize("order", [*map("".join, itertools.permutations("XYZ")), "ZXZ"])
def test_rotations_compose_in_the_order_listed(put, order):
    listed = " ".join(f"{axis}rotation" for axis in order)
    motion = load(put("a.bvh", BVH.replace("3 Zrotation Xrotation Yrotation", f"3 {listed}", 1)))
    hips = turn("Z", 10) @ turn("X", 20) @ turn("Y", 30)
    arm = hips @ turn(order[0], 40) @ turn(order[1], 50) @ turn(order[2], 60)
    close(motion.positions()[2, 2], [1.5, -7.5, 0] + hips @ [0, 2, 0] + arm @ [3, 0, 0])


def test_any_joint_may_have_no_channels_or_six_with_rotations_first(put):
    changed = HEAD.replace("3 Zrotation Xrotation Yrotation", "0", 1).replace(
        "3 Zrotation Xrotation Yrotation",
        "6 Zrotation Xrotation Yrotation Xposition Yposition Zposition",
    )
    motion = load(put("a.bvh", changed + "1 0 0 90 0 0 11 12 13 5 0 7\n" * 3))
    close(motion.positions()[0], [[1, 0, 0], [-1, 0, 0], [-1, 5, 7]])


def test_position_channels_replace_the_offset_unless_told_to_add(put):
    six = "6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"
    head = HEAD.replace("3 Zrotation Xrotation Yrotation", six)
    path = put("a.bvh", head + "0 0 0 0 0 0 0 2.5 0 0 0 0 3 0 0 0 0 0\n" * 3)
    assert load(path).warnings == ()
    close(load(path).positions()[0, 2], [3, 2.5, 0])
    path = put("b.bvh", head + "0 0 0 0 0 0 0 0.01 0 0 0 0 0 0 0 0 0 0\n" * 3)
    assert "--add-offsets" in load(path).warnings[0]
    close(load(path).positions()[0, 2], [0, 0.01, 0])
    added = load(path, add_offsets=True)
    close(added.positions()[0, 2], [3, 2.01, 0])
    assert added.warnings == ()


@pytest.mark.parametrize("claim", [0, 1, 4, 10**14])
def test_the_rows_present_are_loaded_whatever_frames_says(put, claim):
    (warning,) = same(put, BVH.replace("Frames: 3", f"Frames: {claim}")).warnings
    assert "a.bvh, line 22" in warning
    assert "but has 3" in warning


@pytest.mark.parametrize("stump", ["1 2 3", "1 2 3 4 5 6 7 8 9 10 11 -", "1 2 3e"])
def test_a_last_row_that_is_cut_short_is_left_out_and_not_padded(put, stump):
    assert "line 27: the last frame is cut short" in same(put, BVH + stump).warnings[0]


def test_a_cut_inside_the_last_number_is_noticed_when_the_decimals_show_it(put):
    text = BVH.replace("Frames: 3", "Frames: 9") + "10.250 " * 11
    assert [len(load(put("a.bvh", text + end))) for end in ("1", "10.2", "10.250", "1\n")] == [
        3,
        3,
        4,
        4,
    ]


def test_names_are_kept_exactly(put, tmp_path):
    names = "Bip01 L  Arm:rig.é{1}", "x" * 500, "x" * 500
    changed = BVH.replace("Hips", names[0]).replace("JOINT Arm", f"JOINT {names[1]}")
    motion = same(put, changed.replace("Hand", names[2]))
    assert motion.skeleton.names == names
    assert motion.skeleton.index(f"{names[2]}#2") == 2
    save(motion, tmp_path / "b.amc")
    save(load(tmp_path / "b.amc"), tmp_path / "c.bvh")
    assert load(tmp_path / "c.bvh").skeleton.names == names


SPELLINGS = {
    "JOINT for ROOT": BVH.replace("ROOT", "JOINT"),
    "End site": BVH.replace("End Site", "End site"),
    "a brace on the name's line": re.sub(r"\n *\{", " {", BVH),
    "a brace against the name": re.sub(r"\n *\{", "{", BVH),
    "a leaf with no End Site": re.sub(r"End Site[^}]*\}", "", BVH),
    "a joint on one line": re.sub(r"\n *(?=\{|\}|OFFSET|CHANNELS)", " ", BVH),
    "lower-case keywords": re.sub("[A-Z]{4,}|[XYZ](?=[rp])", lambda word: word[0].lower(), BVH),
    "CR": BVH.replace("\n", "\r"),
    "CRLF": BVH.replace("\n", "\r\n"),
    "CR and LF mixed": BVH.replace("\n", "\r", 9).replace("0\n", "0\r\n"),
    "a byte-order mark": "\ufeff" + BVH,
    "UTF-16": BVH.encode("utf-16"),
    "tabs": BVH.replace("  ", "\t").replace(" 0", "\t0"),
    "blank lines": BVH.replace("\n", "\n \n\n"),
    "no final newline": BVH.rstrip(),
    "long exponents": BVH.replace("1.5 -7.5", "+15000000e-007 -.075E+002"),
    "many digits": BVH.replace("1.5 ", "1.5000000000000000000000001 "),
}


@pytest.mark.parametrize("how", SPELLINGS)
def test_other_spellings(put, how):
    motion = same(put, SPELLINGS[how])
    assert (motion.skeleton.names, motion.warnings) == (("Hips", "Arm", "Hand"), ())


def test_an_upper_case_suffix(put):
    same(put, BVH, "A.BVH")


def test_numbers_run_together_are_split_at_the_sign_if_that_fits(put):
    (warning,) = same(put, BVH.replace("1.5 -7.5", "15e-1-7.5")).warnings
    assert "line 26: two numbers have run together" in warning
    with pytest.raises(AssetError, match=r'line 25: "2-3" is not a number'):
        load(put("a.bvh", BVH.replace("1 2 3 ", "1 2-3 3 ")))


def test_a_file_with_no_frames_gives_its_rest_pose(put):
    motion = load(put("a.bvh", HEAD.replace("Frames: 3", "Frames: 0")))
    close(motion.positions(), [[[0, 0, 0], [0, 2, 0], [3, 2, 0]]])
    assert "rest pose" in motion.warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("HIERARCHY", "Kaydara", 1, "begins with HIERARCHY"),
        ("OFFSET 0 2 0", "OFFSET 0 2", 8, "needs 3 numbers, but has 2"),
        ("OFFSET 0 2 0", "OFFSET 0 2,5 0", 8, "write a point for the comma"),
        ("OFFSET 0 2 0", "", 6, '"Arm" has no OFFSET'),
        ("OFFSET 0 2 0", "OFFSET 0 2 0\nOFFSET 0 2 0", 9, "out of place"),
        ("CHANNELS 6", "CHANNELS 5", 5, "lists 6"),
        ("Xposition", "Wposition", 5, "not one of"),
        ("Xposition", "Yposition", 5, "Yposition twice"),
        ("JOINT Arm\n  {", "JOINT Arm\n", 8, 'expected "{"'),
        ("}\nMOTION", "\nMOTION", 21, '"Hips", from line 2, has no closing'),
        ("}\nMOTION", "}}\nMOTION", 20, "expected ROOT or MOTION"),
        ("Frames: 3", "Frames: -1", 22, "whole number"),
        ("Frames: 3", "", 23, 'expected "Frames:"'),
        ("0.033333", "0", 23, "more than 0"),
        ("1 2 3 0", "1 2 3", 25, "needs 12 numbers, but has 11"),
        ("1 2 3 0", "1 2 3 0 0", 25, "but has 13"),
        ("80 90", "80 90 100", 26, "but has 13"),
        ("1 2 3 ", "1 nan 3 ", 25, '"nan" is not a number'),
        ("1 2 3 ", "1 -1.#IND 3 ", 25, "is not a number"),
        ("1 2 3 ", "1 1_0 3 ", 25, "is not a number"),
        ("1 2 3 ", "1 . 3 ", 25, "is not a number"),
        ("1 2 3 ", "1 2e 3 ", 25, "is not a number"),
        ("1 2 3 ", "1 1e300 3 ", 25, "larger than the limit"),
        ("1 2 3 ", "1 2\0 3 ", 25, "not plain text"),
    ],
)
def test_damage_is_named_with_its_line(put, old, new, line, cause):
    with pytest.raises(AssetError) as caught:
        load(path := put("a.bvh", BVH.replace(old, new)))
    assert (caught.value.path, caught.value.line) == (path, line)
    assert cause in caught.value.cause


def test_a_file_cut_anywhere_is_refused_or_warned_of(put):
    whole = load(put("whole.bvh", BVH)).values
    for end in range(0, len(BVH) - 3, 3):
        try:
            motion = load(put("a.bvh", BVH[:end]))
        except AssetError:
            continue
        assert motion.warnings
        assert (motion.values == whole[: len(motion)]).all()


def test_limits_of_nesting_and_size(put, monkeypatch):
    def nested(depth):
        return (
            "HIERARCHY\n"
            + "JOINT a { OFFSET 0 1 0\n" * depth
            + "}" * depth
            + "\nMOTION\nFrames: 1\nFrame Time: 1\n"
        )

    assert load(put("a.bvh", nested(512))).positions()[0, -1, 1] == 512
    with pytest.raises(AssetError, match=r"line 514: .* limit of 512"):
        load(put("a.bvh", nested(50_000)))
    with pytest.raises(AssetError, match="limit of 4,096"):
        load(put("a.bvh", "ROOT a { OFFSET 0 0 0 }\n" * 5000))
    with pytest.raises(AssetError, match="limit of 100,000,000"):
        load(put("a.bvh", nested(2).replace("Frames: 1", "Frames: 1e12")))
    monkeypatch.setattr(text, "MAX_BYTES", 100)
    monkeypatch.setattr(bvh_reader, "MAX_BYTES", 100)
    with pytest.raises(AssetError, match="larger than the limit"):
        load(put("a.bvh", BVH))


def test_what_is_not_a_motion_file_says_so(put, tmp_path):
    for path, cause in [
        (tmp_path / "none.bvh", "no such file"),
        (tmp_path, "folder"),
        (put("a.bvh", ""), "empty"),
        (put("b.bvh", "<html>"), "web page"),
        (put("c.fbx", "Kaydara"), "export it as BVH"),
    ]:
        with pytest.raises(AssetError, match=cause):
            load(path)


@pytest.mark.parametrize("seed", range(12))
def test_any_skeleton_is_written_and_read_again(tmp_path, seed):
    motion = monster(seed)
    save(motion, tmp_path / "a.bvh")
    again = load(tmp_path / "a.bvh")
    order = [again.skeleton.index(name) for name in motion.skeleton.names]
    close(again.positions()[:, order], plainly(motion), 1e-4)
    close(again.skeleton.ends[order], motion.skeleton.ends)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_of_many_blocks_is_streamed_exactly(put, monkeypatch, engine, ending):
    if engine == "compiled":
        monkeypatch.setattr(bvh_reader, "_read_whole", None)
    monkeypatch.setattr(bvh_reader, "_BLOCK", 1000)
    values = np.random.default_rng(0).normal(0, 100, (500, 12)).round(4)
    rows = "\n".join(" ".join(map(str, row)) for row in values)
    assert (load(put("a.bvh", (HEAD + rows).replace("\n", ending))).values == values).all()


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(BVH)),
            st.integers(0, 4),
            st.text("0123456789.-+eE \t\r\n{}x", max_size=3),
        ),
        max_size=3,
    ),
    st.booleans(),
)
def test_both_readers_agree_on_any_damage(put, edits, in_rows):
    damaged = BVH
    for at, cut, new in edits:
        at = len(HEAD) + at % (len(BVH) - len(HEAD)) if in_rows else at
        damaged = damaged[:at] + new + damaged[at + cut :]
    path, found = put("a.bvh", damaged), []
    for is_compiled in (True, False):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(compiled, "LARGE_BYTES", 0 if is_compiled else 1e9)
            patch.setattr(compiled, "_kernels", None)
            try:
                motion = load(path)
                found.append((motion.warnings, motion.values.astype(np.float32).tolist()))
            except AssetError as error:
                found.append(str(error))
    assert found[0] == found[1]
