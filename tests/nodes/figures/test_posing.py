"""The `monkey`, `jointLimit` and `stopMotion` nodes."""

import shutil
from unittest.mock import Mock

import numpy as np
import pytest

import needs
import xpy
from xpy.motion import SaveRequest, load, load_keys, reduce, save
from xpy.motion.retarget import PARTS, POSTURE_CHANNELS
from xpy.show import saving

SKELETON, MODEL = "skeleton = throw.bvh", "model = person.glb"
KNEE = """
    joint(name = hip, bone = leftUpperLeg)
    joint(name = knee, bone = leftLowerLeg, minTurn = "0 0 0", maxTurn = "150 0 0") {
        jointLimit(by = hip, at = "-120 -60", min = "60 0")
    }
"""


@pytest.fixture(autouse=True)
def files(studio, monkeypatch):
    for name in ("motions/throw.bvh", "models/person.glb"):
        shutil.copy(needs.ROOT / "scenes" / name, studio.folder)
    monkeypatch.chdir(studio.folder)


def hear(play, device="monkey", down=(), alive=1, **parts):
    posture = [angle for part in PARTS for angle in parts.get(part, (0, 0, 0))]
    channels = {
        device: (*[np.nan] * POSTURE_CHANNELS.start, *posture),
        f"{device} buttons": down,
        f"{device} alive": (alive,),
    }
    play.records += play.world.step(xpy.Inputs(channels=channels)).records
    return play.step()


def places(armature):
    return armature.joint_matrices[:, :3, 3]


def bone(armature, near, far):
    start, end = places(armature)[[armature.rig.find(near), armature.rig.find(far)]]
    return (end - start) / np.linalg.norm(end - start)


def between(a, b):
    return np.degrees(np.arccos(np.clip((a * b).sum(-1), -1, 1)))


def knee_bend(armature):
    thigh = bone(armature, "leftUpperLeg", "leftLowerLeg")
    return between(thigh, bone(armature, "leftLowerLeg", "leftFoot"))


def saved(play):
    """Does what the frame loop does with a request to save."""
    return play.step(0, tuple(saving.serve(play.send("s.save").frame.records)))


@pytest.mark.parametrize("figure", [SKELETON, MODEL, "skeleton = walk"])
def test_any_figure_stands_as_the_monkey_does(studio, figure):
    play = studio.play(f"armature(name = a, {figure}) {{ monkey(name = m) }}")
    hear(play, leftUpperArm=(-90, 0, 0))
    assert bone(play["a"], "leftUpperArm", "leftLowerArm") == pytest.approx((0, -1, 0), abs=1e-3)
    assert bone(play["a"], "rightUpperArm", "rightLowerArm") == pytest.approx((0, 0, -1), abs=1e-3)
    hear(play, leftUpperArm=(-90, 0, 0), hips=(0, 0, 90))
    assert bone(play["a"], "leftUpperArm", "leftLowerArm") == pytest.approx((1, 0, 0), abs=1e-3)
    play.send("m.stand 0")
    assert bone(play["a"], "leftUpperArm", "leftLowerArm") == pytest.approx((0, -1, 0), abs=1e-3)
    assert play.faults == []


def test_joints_written_by_hand_follow_their_parts_and_carry_their_children(studio):
    play = studio.play("""
        armature(name = a) {
            joint(name = base) {
                joint(name = head, translate = "0 0 1") { transform(name = nose, translate = "0 -1 0") }
            }
        }
        monkey(target = a)
    """)
    assert hear(play, head=(0, 0, 90))["nose"].world_position == pytest.approx((1, 0, 1))


def test_switches_and_health_are_events_and_two_monkeys_keep_apart(studio):
    play = studio.play(f"""
        armature(name = a, {SKELETON}) {{ monkey(name = m) }}
        armature(name = b, {SKELETON}) {{ monkey(name = n, device = other) }}
    """)
    for down in ((3,), (3, 8), (8,)):
        hear(play, down=down, leftLowerLeg=(40, 0, 0))
    hear(play, alive=0, leftLowerLeg=(np.nan, 0, 0))
    assert [it.args for it in play.happened("m.pressed")] == [[3], [8]]
    assert [it.args for it in play.happened("m.released")] == [[3], [8]]
    assert [len(play.times(f"m.{it}")) for it in ("switch3", "switch1", "found", "lost")] == [
        1,
        0,
        1,
        1,
    ]
    assert (knee_bend(play["a"]), knee_bend(play["b"])) == pytest.approx((40, 0), abs=0.01)
    assert play.times("n.found") == play.times("n.pressed") == []


def test_a_grounded_figure_crouches(studio):
    play = studio.play(f"armature(name = a, {SKELETON}) {{ monkey(grounded = 1) }}")
    before, legs = places(play["a"]), {"UpperLeg": -60, "LowerLeg": 120, "Foot": -60}
    hear(play, **{side + it: (x, 0, 0) for it, x in legs.items() for side in ("left", "right")})
    fall = (before - places(play["a"]))[:, 2]
    assert fall[0] > 0.35 and fall[play["a"].rig.find("leftFoot")] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("hip", "knee"), [(0, 0), (-60, 0), (-90, 30), (-110, 50), (-140, 60)])
def test_a_raised_thigh_bends_the_knee(studio, hip, knee):
    by_hand = studio.play(f"armature(name = a, {SKELETON}) {{ {KNEE} }}")
    assert knee_bend(by_hand.send(f"hip.turn {hip} 0 0")["a"]) == pytest.approx(knee, abs=0.01)
    assert knee_bend(by_hand.send("hip.turn 0 0 0")["a"]) == pytest.approx(0, abs=0.01)
    play = studio.play(f"armature(name = a, {SKELETON}) {{ {KNEE} monkey() }}")
    hear(play, leftUpperLeg=(hip, 0, 0), leftLowerLeg=(-20, 0, 0))
    assert knee_bend(play["a"]) == pytest.approx(knee, abs=0.01)


@pytest.mark.parametrize(
    ("inside", "said"),
    [
        ('joint(name = j, bone = head) { jointLimit(by = j, at = "0 1", min = "0 0") }', "itself"),
        ('joint(name = j, bone = head) jointLimit(by = j, at = "0 1", min = "0 0")', "belongs"),
        (KNEE.replace("-120 -60", "-60 -120"), "rising"),
        (KNEE.replace('"60 0"', '"60 0 0"'), "needs 2 numbers"),
        ("actor(clip = walk) { monkey() }", "an actor plays clips"),
        ('stopMotion(saveAs = "../x")', "plain name"),
        ("stopMotion(keys = throw.bvh)", "on line 1"),
    ],
)
def test_mistakes_are_named(studio, inside, said):
    assert said in str(studio.mistake(f"armature({SKELETON}) {{ {inside} }}"))


@pytest.mark.parametrize("figure", [SKELETON, MODEL])
def test_keys_become_a_clip_within_the_limits_that_can_be_taken_up_again(studio, figure):
    scene = (
        f"armature(name = a, {figure}) {{ {KNEE} stopMotion(name = s) }} when s.switch1 -> s.store"
    )
    play, posed = studio.play(scene), []
    for hip, knee in ((0, 0), (-20, 140), (-120, 0), (-55, 0), (0, 0)):
        pose = {"leftUpperLeg": (hip, 0, 0), "leftLowerLeg": (knee, 0, 0), "hips": (0, 0, hip / 4)}
        posed.append(places(hear(play.send("s.move 0 -0.1 0"), **pose)["a"]))
        hear(play, down=(1,), **pose)
    assert saved(play).happened("s.saved")[0].args == ["take.bvh and take.keys"]
    clip = load("take.bvh")
    assert (len(clip), clip.rate) == (49, 24)
    upright = clip.positions()[..., [0, 2, 1]] * (1, -1, 1)
    scale = np.ptp(posed[0][:, 2]) / np.ptp(upright[0, :, 2])
    assert upright[::12] * scale == pytest.approx(np.array(posed), abs=1e-3)

    def spare(motion):
        """The least by which the knee is bent further than it must be."""
        at = (play["a"].rig.find(it) for it in ("leftUpperLeg", "leftLowerLeg"))
        turns = motion.quaternions()[:, list(at)]
        hip, knee = np.degrees(2 * np.arctan(turns[..., 1] / turns[..., 0])).T
        return (knee - np.interp(hip, (-120, -60), (60, 0))).min()

    assert spare(load_keys("take.keys").to_motion()) < -1 and spare(clip) > -0.2
    again = studio.play(scene.replace("name = s", "name = s, keys = take.keys")).send("s.seek 24")
    got = places(again["a"])
    assert got - got[0] == pytest.approx(posed[2] - posed[2][0], abs=1e-3)
    assert play.faults == again.faults == []


def test_a_ghost_shows_the_earlier_pose_until_it_is_matched(studio):
    play = studio.play(f"armature({SKELETON}) {{ stopMotion(name = s) }}")
    assert hear(play, head=(0, 0, 50)).drawn == 1
    assert hear(play.send("s.store"), head=(0, 0, 20)).drawn == 2
    assert (play["s"].mismatch, play["s"].matching) == (pytest.approx(30), False)
    before = len(play.times("s.matched"))
    for angle in (46, 44, 46, 44):
        hear(play, head=(0, 0, angle))
    assert len(play.times("s.matched")) == before + 1


def test_a_captured_key_is_adjusted_by_the_monkeys_movement_and_keeps_the_rest(studio):
    keys = reduce(load("throw.bvh"), 2)
    save(keys, "throw.keys")
    play = studio.play(
        "armature(skeleton = throw.keys) { stopMotion(name = s, keys = throw.keys) }"
    )
    hear(play, head=(0, 0, 10), leftUpperArm=(-50, 0, 0)).send("s.next", "s.next")
    saved(hear(play, head=(0, 0, 40), leftUpperArm=(-50, 0, 0)).send("s.store"))
    new = load_keys("take.keys")
    assert new.frames.tolist() == keys.frames.tolist()
    assert new.poses.translations() == pytest.approx(keys.poses.translations(), abs=1e-3)
    change = 2 * between(new.poses.quaternions(), keys.poses.quaternions())
    assert np.argwhere(change > 0.01).tolist() == [[2, keys.poses.skeleton.index("Head")]]
    assert change.max() == pytest.approx(30, abs=0.01)
    wrong = f"armature({MODEL}) {{ stopMotion(keys = throw.keys) }}"
    assert "skeleton = throw.keys" in str(studio.mistake(wrong))


def test_erasing_undoing_and_playing(studio):
    play = studio.play(f"armature(name = a, {SKELETON}) {{ stopMotion(name = s, spacing = 24) }}")
    play.send("s.erase", "s.undo", "s.next", "s.previous", "s.save", "s.playing 1").wait(0.1)
    play.send("s.playing 0", "s.store", "s.bend leftLowerLeg 90 0 0", "s.store", "s.erase")
    assert (play["s"].count, play["s"].frame) == (1, 24)
    assert play.send("s.undo")["s"].count == 2
    assert knee_bend(play.send("s.playing 1").wait(0.5)["a"]) == pytest.approx(45, abs=2)
    assert play.faults == [] and not [it for it in play.records if type(it) is SaveRequest]


def test_no_save_and_no_unsaved_work_is_lost(studio, monkeypatch):
    play = studio.play(f"armature({SKELETON}) {{ stopMotion(name = s) }}")
    earlier = studio.write("take.bvh", "mine")
    assert play.send("s.store").frame.all(SaveRequest)
    assert not saved(saved(play)).frame.all(SaveRequest)
    assert (
        earlier.read_text() == "mine" and len(load("take-3.bvh")) == len(load("take-2.keys")) == 1
    )
    before = set(studio.folder.iterdir())
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", Mock(side_effect=OSError(28, "No space left on device")))
        saved(play.send("s.store"))
    assert set(studio.folder.iterdir()) == before
    assert play.happened("s.said")[-1].args[0].startswith("Not saved: it cannot be written")
    saving.serve(play.send("s.reset").frame.records)
    assert len(load_keys("take-unsaved.keys")) == 2 and play["s"].count == 0
