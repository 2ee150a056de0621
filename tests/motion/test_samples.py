"""Real captures, against positions on which other programs agree."""

import csv
import warnings

import numpy as np
import pybvh
import pytest

import needs
from motion.figures import apart, close, stroll
from motion.plain_acclaim import far_ends
from xpy import motion as library
from xpy.motion import load, measure, save

NAMES = """axis_neuron.bvh biovision_example1.bvh blender_makehuman_tpose.bvh
blender_makehuman_walk.bvh boxing_toes_count_mismatch.bvh cmu_01_01.amc cmu_02_01.amc cmu_09_06.amc
cmu_cgspeed_01_01.bvh cmu_cgspeed_02_01.bvh cmu_jumping_jacks.bvh fair_dab.bvh
fairmotion_sinusoidal.bvh mocapbank.bvh pymo_walk.bvh rokoko_jesse_dance.bvh threejs_pirouette.bvh
vicon_mixed_orders.bvh"""


def sample(name):
    return load(needs.shared(f"data/motion/{name}"), add_offsets="tpose" in name)


def matches(motion, name):
    (path,) = needs.shared("data/motion/expected").glob(f"{name[:-4]}.*csv")
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    expected, positions = np.array([row[2:] for row in rows], float), motion.positions()
    found = [positions[int(row[0]), motion.skeleton.names.index(row[1])] for row in rows]
    close(found, expected, 1e-4 * np.ptp(expected[: len(motion.skeleton)], axis=0).max())


def by_pybvh(path):
    with warnings.catch_warnings(action="ignore"):
        return pybvh.read_bvh_file(path).joint_positions()


@pytest.mark.parametrize("name", NAMES.split())
def test_positions_are_as_expected(name, engine):
    matches(sample(name), name)


@pytest.mark.parametrize("name", NAMES.split())
def test_and_again_after_conversion_both_ways(name, tmp_path):
    motion = sample(name)
    save(motion, tmp_path / "a.amc")
    save(acclaim := load(tmp_path / "a.amc"), tmp_path / "b.bvh")
    again = load(tmp_path / "b.bvh")
    matches(acclaim if name.endswith("amc") else again, name)
    assert (again.skeleton.names, again.rate) == (motion.skeleton.names, pytest.approx(motion.rate))
    close(by_pybvh(tmp_path / "b.bvh"), motion.placement().origins, 1e-4 * measure(motion).height)


@pytest.mark.parametrize("name", [*NAMES.split(), "stroll"])
def test_a_strict_reader_finds_every_joint_in_the_acclaim_that_we_write(name, tmp_path):
    motion = stroll() if name == "stroll" else sample(name)
    motion = motion[:: max(len(motion) // 3, 1)]
    save(motion, tmp_path / "a.amc")
    ends, acclaim = far_ends(tmp_path / "a.amc"), load(tmp_path / "a.amc")
    theirs, near = np.stack([ends[it] for it in acclaim.skeleton.names], 1), 1e-5
    close(theirs, acclaim.positions(), near * measure(motion).height)
    gaps = np.linalg.norm(motion.positions()[:, :, None] - theirs[:, None], axis=-1).max(0)
    assert gaps.min(1).max() < near * measure(motion).height


def test_pybvh_reads_what_we_write(tmp_path):
    save(stroll(), tmp_path / "a.bvh")
    close(by_pybvh(tmp_path / "a.bvh"), stroll().positions(), 1e-5)


@pytest.mark.parametrize("trial", ["01_01", "02_01"])
def test_the_legs_of_a_cmu_trial_match_its_published_conversion(trial):
    amc, bvh = sample(f"cmu_{trial}.amc"), sample(f"cmu_cgspeed_{trial}.bvh")[1:]
    for bone, joint in [("lfemur", "LeftLeg"), ("rtibia", "RightFoot"), ("lfoot", "LeftToeBase")]:
        ours, theirs = amc.skeleton.index(bone), bvh.skeleton.index(joint)
        close(amc.positions()[:, ours], bvh.positions()[:, theirs], 0.01)


def test_the_file_whose_channels_add_to_its_offsets_is_noticed():
    (warning,) = load(needs.shared("data/motion/blender_makehuman_tpose.bvh")).warnings
    assert "--add-offsets" in warning


@pytest.mark.parametrize(
    ("name", "up", "unit"),
    [
        ("cmu_02_01.amc", 1, "CMU units"),
        ("vicon_mixed_orders.bvh", 2, "inches"),
        ("rokoko_jesse_dance.bvh", 1, "centimetres"),
    ],
)
def test_the_vertical_and_the_unit_are_guessed(name, up, unit):
    build = measure(sample(name))
    assert (build.up.argmax(), build.unit) == (up, unit)


def test_a_real_walk_is_reduced_and_looped():
    motion = sample("cmu_02_01.amc")
    keys = library.reduce(motion, 0.25)
    assert len(keys) < len(motion) / 8
    assert apart(keys.to_motion(), motion).max() <= 0.25
    first, last, _ = library.find_cycle(motion)
    assert 1.0 < (last - first) / motion.rate < 1.2


@pytest.mark.parametrize("name", ["cmu_02_01.amc", "cmu_cgspeed_02_01.bvh"])
def test_a_real_walk_is_solved_from_noisy_markers_with_gaps(name):
    motion, chance = sample(name)[:60], np.random.default_rng(0)
    markers, height = library.usual_markers(motion), measure(motion).height
    seen = library.track(motion, markers).positions
    seen += chance.normal(0, 0.0005 * height, seen.shape)
    for marker, start in enumerate(chance.integers(1, 60, seen.shape[1])):
        seen[start : start + 12, marker] = np.nan
    solved = library.solve(motion.skeleton, markers, library.Tracks(markers.names, 120, seen))
    assert apart(solved, motion).max() < 0.01 * height
