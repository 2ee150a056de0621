import numpy as np
import pytest

from nodes.figures.humanoid import names, person
from xpy.geometry.rotations import to_euler

ARM = """
    armature(name = arm) {
        joint(name = shoulder, translate = "0 0 1") {
            joint(name = elbow, translate = "0 1 0", minTurn = "0 0 0", maxTurn = "140 0 0") {
                joint(name = wrist, translate = "0 1 0", minSlide = "0 0 0", maxSlide = "0 0.5 0") {
                    object(name = cup, translate = "0 0.1 0")
                }
            }
        }
        joint(name = other, translate = "3 0 0", rotate = "0 0 90") { object(name = far, translate = "0 1 0") }
    }
    """


def at(play, name):
    return pytest.approx(play[name].world_position, abs=1e-4)


def test_joints_turn_and_slide_within_their_limits_and_carry_things(studio):
    play = studio.play(ARM).send("elbow.turn 90 40 0", "wrist.slide 9 9 9")
    assert at(play, "cup") == (0, 1, 2.6)
    assert (play["elbow"].turned, play["wrist"].slid) == ((90, 0, 0), (0, 0.5, 0))
    assert at(play.send("elbow.turn -30 0 0", "shoulder.turn 0 0 90"), "cup") == (-2.6, 0, 1)
    assert at(play.send("arm.resetTree"), "cup") == (0, 2.1, 1)


def test_a_joint_moves_in_its_own_axes_and_can_be_moved_at_rest(studio):
    play = studio.play(ARM).send("other.turn 90 0 0", "other.slide 0 2 0")
    assert at(play, "far") == (1, 0, 1)
    assert at(play.send("elbow.turn 90 0 0", "wrist.translate 0 2 0"), "cup") == (0, 1, 3.1)


def test_only_the_branch_that_moved_is_worked_out_again(studio):
    play = studio.play(ARM).step()
    transforms, every = vars(play.world)["_transforms"], ["shoulder", "elbow", "wrist", "cup", "other", "far"]  # fmt: skip
    before = transforms.revision
    # Rubbish in another branch's placing would be mended if that branch were recomputed.
    placed = vars(play["arm"])["_placed"]
    placed[play["arm"].rig.find("other"), 0, 3] = 77
    play.send("elbow.turn 30 0 0")
    rows = {name: vars(play[name])["_xpy"].row for name in every}
    assert [name for name in every if transforms.stamp[rows[name]] > before] == every[1:4]
    assert placed[play["arm"].rig.find("other"), 0, 3] == 77
    before = transforms.revision
    assert play.wait(0.1) and transforms.revision == before


def test_a_reach_arrives_or_stops_at_the_limits(studio):
    play = studio.play(ARM).send("wrist.reach 0.5 1 1.8")
    assert at(play, "wrist") == (0.5, 1, 1.8)
    play.send("wrist.reach 0 0.05 1")
    assert play["elbow"].turn == pytest.approx((140, 0, 0))


def test_a_skeleton_from_a_file_stands_at_a_human_height_and_bends(studio):
    scene = "armature(name = a, skeleton = idle) { joint(name = hand, bone = rightHand) joint(name = top, bone = Nod) }"
    play = studio.play(scene)
    x, y, z = play["hand"].world_position
    assert x < -0.15 and 1.45 < play["top"].world_position[2] < 1.6
    play.send("a.bend rightLowerArm -90 0 0 over 0.5").wait(0.6)
    assert play["hand"].world_position == pytest.approx((x, y - 0.361, z + 0.361), abs=0.01)
    hand = play["a"].joint_matrices[play["a"].rig.find("rightHand")]
    assert at(play, "hand") == hand[:3, 3]
    assert at(play.send("a.reset"), "hand") == (x, y, z)
    feet = studio.play(scene, units="feet")
    assert feet["hand"].world_position[2] == pytest.approx(z / 0.3048)


def test_a_skin_follows_its_joints(studio):
    studio.write("p.glb", person(droop=0))
    play = studio.play("armature(name = a, model = p.glb) { joint(name = j, bone = leftUpperArm) }")

    def vertices():
        drawings = play.frame.drawings
        return drawings.models[drawings.model[0]].vertices(drawings.poses[0])[0]

    assert vertices()[:, 0].max() == pytest.approx(0.856, abs=0.01)
    play.send("j.turn 0 -90 0")
    assert vertices()[:, 2].max() == pytest.approx(1.41 + 0.676, abs=0.01)
    assert vertices()[:, 0].min() == pytest.approx(-0.856, abs=0.01)


def test_joints_written_by_hand_are_driven_by_a_clip_within_their_limits(studio):
    scene = """
        actor(name = a, clip = wave) {
            joint(name = rightUpperArm, translate = "-0.2 0 1.4") {
                joint(name = rightLowerArm, translate = "0 0 -0.3", LIMITS) {
                    joint(name = rightHand, translate = "0 0 -0.3") { object(size = 0.1) }
                }
            }
        }"""

    def bends(limits):
        play, found = studio.play(scene.replace("LIMITS", limits)), []
        for _ in range(40):
            play.step()
            upper, lower = (play[n].world_matrix[:3, :3] for n in ("rightUpperArm", "rightLowerArm"))  # fmt: skip
            found.append(np.degrees(np.arccos((upper.T @ lower)[2, 2])))
        assert play.drawn == 1 and play["rightHand"].world_position[2] > 1.4
        return found, to_euler(upper.T @ lower)

    assert max(bends("")[0]) == pytest.approx(104, abs=1)
    held, angles = bends('minTurn = "-70 0 0", maxTurn = "0 0 0"')
    assert max(held) == pytest.approx(70, abs=0.01) and angles[1:] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("scene", "said"),
    [
        ("joint()", "belongs inside"),
        ('armature() { joint(minTurn = "0 9 0", maxTurn = "0 0 0") }', "maxTurn for Y"),
        ("armature() { joint(bone = head) }", "no skeleton or model"),
        ("actor(clip = walk) { joint(bone = rihgtHand) }", 'Did you mean "rightHand"'),
        ("actor(clip = walk) { joint(name = rightHand) }", "joint(bone = rightHand)"),
        ("armature(model = p.glb) { joint(name = head) }", "bone = head"),
        ("armature(model = flat.obj)", "no skeleton"),
        ("actor(clip = p.glb)", 'give it as "model"'),
        ("actor(clip = bad.bvh)", "line 3"),
        ("actor(clip = walk, model = odd.glb)", '"names"'),
        ("actor(name = a, clip = walk)\nwhen start -> a.gesture hed wave", 'Did you mean "head"'),
        ("actor(name = a)\nwhen start -> a.play bda.bvh", 'Did you mean "bad.bvh"'),
        ("puppet(motions = rumba)", 'Did you mean "rhumba"'),
        ("puppet(motions = bad.puppet)", 'on line 2, there is no joint called "Relbo"'),
        ("actor(clip = walk, names = bad.names)", 'Did you mean "leftHand"'),
        ("trail(whole = 1)", "inside an actor"),
        ("strobe()", "inside an armature"),
        ("screenButton()", "screenPanel"),
        ("screenPanel() { screenButton(key = spce) }", "no key"),
    ],
)
def test_mistakes_are_found_before_the_scene_runs(studio, scene, said):
    files = {
        "p.glb": person(), "odd.glb": person("nonsense"), "bad.bvh": "HIERARCHY\nROOT a {\nOFFSET 0 x 0\n",
        "flat.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "bad.puppet": "format 1\nRelbo x 1", "bad.names": "a = leftHnad",
    }  # fmt: skip
    for name, content in files.items():
        studio.write(name, content)
    found = studio.mistake(scene)
    assert said in found.message and found.line == scene.count("\n") + 1


def test_a_name_map_makes_any_names_as_good_as_known_ones(studio):
    studio.write("odd.glb", person("nonsense"))
    studio.write("p.glb", person())
    studio.write(
        "my.names", "".join(f"{its} = {role}\n" for role, its in names("nonsense").items())
    )
    play = studio.play(
        "actor(name = a, model = odd.glb, clip = walk, names = my.names)\nactor(name = b, model = p.glb, clip = walk)"
    ).wait(0.3)
    assert play["a"].joint_matrices == pytest.approx(play["b"].joint_matrices, abs=1e-5)
