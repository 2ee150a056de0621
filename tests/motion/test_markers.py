import csv

import numpy as np
import pytest

from motion.figures import AMC, ASF, BVH, apart, close, stroll, throw
from xpy.motion import (
    AssetError,
    Displacement,
    Keys,
    Markers,
    MotionError,
    Tracks,
    displace,
    load,
    load_markers,
    load_tracks,
    resample,
    save_markers,
    save_tracks,
    solve,
    spacetime,
    track,
    usual_markers,
)

HEIGHT = 174
TABLE = """KSample,KTime,TOP-X,TOP-Y,TOP-Z,L-EAR-X,L-EAR-Y,L-EAR-Z
92,0.7583,1.5,2,3,4,5,6
93,0.7667,1.6,2,3,,,
95,0.7833,1.8,2,3,4,5,7
"""


def test_markers_ride_on_their_joints(put, tmp_path):
    motion = load(put("a.bvh", BVH.replace("JOINT Arm", "JOINT Left Arm")))
    markers = load_markers(
        put("m.txt", "# a note\nELB Left Arm -1 0 0\n\nTIP\thand\t1 0 .5\nEND x 0 0 0"),
        motion.skeleton,
    )
    save_tracks(track(motion, markers), tmp_path / "t.csv")
    heading, *rows = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert heading == ["KSample", "KTime", "ELB-X", "ELB-Y", "ELB-Z", "TIP-X", "TIP-Y", "TIP-Z"]
    assert [row[0] for row in rows] == ["1", "2", "3"]
    close(
        np.array(rows[:2], float),
        [[1, 0, -1, 2, 0, 4, 2, 0.5], [2, 1 / 30, 1, 3, 3, 1, 8, 3.5]],
        1e-6,
    )
    assert markers.warnings == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A Head 0 0\nEND", 'line 1: expected "name joint x y z"'),
        ("A Head 0 0 0\nB Haed 0 0 0", 'line 2: .* did you mean "Head"'),
        ("A Head 0 0 0\nA Neck 0 0 0", "line 2: there is already"),
        ("A Head 0,5 0 0", "line 1: .* a point for the comma"),
        ("A Head 0 inf 0", "line 1: .* not a number"),
        ("END", "no markers"),
    ],
)
def test_a_bad_marker_file(put, text, cause):
    with pytest.raises(AssetError, match=cause):
        load_markers(put("m.txt", text), stroll().skeleton)


def test_a_missing_or_early_end_is_warned_of(put):
    assert "no END" in load_markers(put("m.txt", "A Head 0 0 0")).warnings[0]
    markers = load_markers(put("m.txt", "A, Head, 0, 1, 0\nEND,,,,\nB Head 0 0 0"))
    assert (markers.names, markers.offsets.tolist()) == (("A",), [[0, 1, 0]])
    assert "line 3" in markers.warnings[0]


def test_names_stay_text_in_a_spreadsheet_and_come_back_as_they_were(tmp_path):
    names = ["=1+2", "-A", "@b", 'a,"b"', "007", "'=x"]
    seen = np.arange(36.0).reshape(2, 6, 3)
    seen[1, 2] = np.nan
    save_tracks(Tracks(names, 60, seen, 92), tmp_path / "t.csv")
    heading = next(csv.reader((tmp_path / "t.csv").read_text().splitlines()))
    assert not [cell for cell in heading if cell[0] in "=+-@"]
    again = load_tracks(tmp_path / "t.csv")
    assert (again.names, again.rate, again.first_sample) == (names, 60, 92)
    np.testing.assert_array_equal(again.positions, seen)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeffTrial 4\n\n" + TABLE.replace("\n", "\r\n") + ",,,,,,,\n",
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        TABLE.replace("\n92", "\n,s,mm,mm,mm,mm,mm,mm\n92").replace("0.7667", ""),
        TABLE.replace(",,,", ",NaN,#N/A,").replace(",", ", "),
        TABLE.replace(",,,", ",4,,6").replace("\n", ",\n"),
        TABLE.replace(",,,", ",0,0,0"),
    ],
)
def test_tracks_as_people_save_them(put, text):
    tracks = load_tracks(put("t.csv", text))
    assert (tracks.names, tracks.rate, tracks.first_sample) == (["TOP", "L-EAR"], 120, 92)
    np.testing.assert_array_equal(
        tracks.positions[:, :, 0], [[1.5, 4], [1.6, np.nan], [np.nan, np.nan], [1.8, 4]]
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("KSample", "Frame", "line 1: it has no heading"),
        ("TOP-Y", "TOP-X", "line 1: there are two columns"),
        (",L-EAR-Z", "", 'line 1: there is no column "L-EAR-Z"'),
        ("1.6,2,", "1.6,", "line 3: this row has 7 cells"),
        ("1.6,", "1,6,7,8,", "line 3: this row has 11 cells"),
        ("1.6", "one", 'line 3: "one" is not a number'),
        ("1.6", "inf", "line 3: .* not a number"),
        ("93,", "92,", "line 3: KSample must"),
        ("95,", "9999999999,", "line 4: KSample must"),
        ("0.7667", "0.9", "line 3: KTime is out of step"),
    ],
)
def test_damaged_tracks(put, old, new, cause):
    with pytest.raises(AssetError, match=cause):
        load_tracks(put("t.csv", TABLE.replace(old, new)))


def solved(motion, spoil=lambda seen: None, markers=None):
    markers = markers or usual_markers(motion)
    seen = track(motion, markers).positions
    spoil(seen)
    return solve(motion.skeleton, markers, Tracks(markers.names, motion.rate, seen))


def test_clean_markers_give_the_motion_back_through_their_files(tmp_path):
    motion = displace(throw(), [Displacement(0, "Hips", (100, 140, 0), (900, 0, -400))], None)
    save_markers(usual_markers(motion), tmp_path / "m.txt")
    markers = load_markers(tmp_path / "m.txt")
    save_tracks(track(motion, markers), tmp_path / "t.csv")
    made = solve(motion.skeleton, markers, load_tracks(tmp_path / "t.csv"))
    assert (made.rate, made.warnings) == (30, ())
    assert apart(made, motion).max() < 1e-4 * HEIGHT


def scattered(seen):
    chance = np.random.default_rng(0)
    seen += chance.normal(0, 0.1, seen.shape)
    for marker, start in enumerate(chance.integers(-5, len(seen), seen.shape[1])):
        seen[max(start, 0) : start + 15, marker] = np.nan


def hidden_arm(seen):
    seen[30:42, 15:24] = np.nan


def blackout(seen):
    seen[30:39] = np.nan


def stray(seen):
    seen[30:33, 7] += 40


@pytest.mark.parametrize("spoil", [scattered, hidden_arm, blackout, stray])
def test_gaps_noise_and_strays_leave_it_within_a_hundredth_of_its_height(spoil):
    motion = resample(stroll(), 120)[:80]
    assert apart(solved(motion, spoil), motion).max() < 0.01 * HEIGHT


def test_a_long_motion_is_solved_in_windows_with_no_seams(monkeypatch):
    monkeypatch.setattr(spacetime, "_WINDOW_BYTES", 2_500_000)
    motion = resample(stroll(), 120)[:120]
    assert apart(solved(motion, scattered), motion).max() < 0.01 * HEIGHT


def test_a_cut_is_not_smoothed_over():
    motion = resample(stroll(), 120)[np.r_[200, :30]]
    assert (
        apart(
            solved(
                motion,
                lambda seen: seen.__iadd__(np.random.default_rng(0).normal(0, 0.1, seen.shape)),
            ),
            motion,
        ).max()
        < 0.01 * HEIGHT
    )


@pytest.mark.parametrize("dofs", ["rx ry rz", "rz rx"])
def test_an_acclaim_skeleton_keeps_its_dofs(put, dofs):
    asf, amc = ASF.replace("rx ry rz", dofs), AMC
    if dofs == "rz rx":
        asf, amc = (
            asf.replace("(-70.0 70.0)", ""),
            amc.replace("femur 0 0", "femur 0").replace(" 15 ", " ").replace(" -5 ", " "),
        )
    put("a.asf", asf)
    motion = Keys(load(put("a.amc", amc)), [0, 20, 40], "euler").to_motion()
    made = solved(motion)
    assert made.skeleton.channels == motion.skeleton.channels
    close(made.values, motion.values, 0.2)


def test_doubts_are_spoken():
    motion = stroll()[:6]
    markers = usual_markers(motion)
    seen = track(motion, markers).positions
    seen[:, 4] = np.nan
    assert solve(motion, markers, Tracks(markers.names, 30, seen)).warnings == (
        'the marker "Spine_2" is never seen',
    )
    assert "units" in solve(motion, markers, Tracks(markers.names, 30, seen * 10)).warnings[-1]
    few = [0, 1, 2, 21, 22, 23]
    some = Markers(
        [markers.names[n] for n in few], [markers.joints[n] for n in few], markers.offsets[few]
    )
    assert "too few to decide" in solved(motion, markers=some).warnings[0]
    with pytest.raises(MotionError, match="three markers"):
        solve(motion, markers, Tracks(["other"], 30, seen[:, :1]))


def test_one_frame_is_enough_and_headings_may_be_in_any_case_and_order():
    motion, markers = throw()[[20]], usual_markers(throw())
    names = [name.upper() for name in markers.names[::-1]]
    made = solve(motion, markers, Tracks(names, 30, track(motion, markers).positions[:, ::-1]))
    assert apart(made, motion).max() < 1e-3 * HEIGHT
