import numpy as np
import pytest

from xpy.motion import AssetError, MotionError, inverse, log, multiply, slerp
from xpy.motion.puppet import SHIPPED, SKELETON, Queued, find_move, perform, read_move
from xpy.motion.puppet.oscillators import OSCILLATORS

JOINT = SKELETON.index


def queue(words):
    return [Queued(find_move(word.rstrip("~")), word.endswith("~")) for word in words.split()]


def degrees_apart(a, b):
    return np.degrees(np.linalg.norm(log(multiply(inverse(a), b)), axis=-1))


def test_the_skeleton_is_the_puppet_makers():
    at = dict(zip(SKELETON.names, perform([]).positions()[0].tolist(), strict=True))
    assert len(at) == 20
    assert [at[n] for n in ("Root", "Nod", "Rwrist", "Lankle")] == [[0, 60, 0], [0, 85, 0], [10, 40, 0], [-5, 5, 0]]  # fmt: skip


def test_it_blends_into_the_first_motion_and_between_others_but_not_between_repeats():
    one, two, other = (perform(queue(it)) for it in ("clap", "clap clap", "clap wave"))
    assert (len(one), len(two), len(other)) == (15 + 36, 15 + 72, 15 + 36 + 15 + 60)
    assert not one.values[0, 3:].any()
    assert two.values[51:] == pytest.approx(two.values[15:51], abs=1e-6)
    assert degrees_apart(other.quaternions()[1:], other.quaternions()[:-1]).max() < 20


def test_a_blend_is_a_slerp(studio):
    a, b = (read_move(studio.write(f"{n}.puppet", f"format 1\nseconds 1\n{line}")) for n, line in enumerate(["Nod x 80\nNod y 70", "Nod z -90"]))  # fmt: skip
    turns = perform([Queued(a), Queued(b)]).quaternions()[45:61, JOINT("Nod")]
    shares = degrees_apart(turns[0], turns) / degrees_apart(turns[0], turns[-1])
    assert (np.diff(shares) > 0).all()
    assert degrees_apart(turns, slerp(turns[0], turns[-1], shares)).max() < 1e-4


@pytest.mark.parametrize("seed", [0, 1, -5, 10**30])
def test_noise_is_smooth_within_ten_degrees_and_only_where_it_was_asked_for(seed):
    plain, noisy = perform(queue("clap clap idle idle idle")), perform(queue("clap clap~ idle~ idle~ idle"), seed)  # fmt: skip
    off = degrees_apart(plain.quaternions(), noisy.quaternions())
    assert off.max() <= 10 and off[:, 1:].max(0).min() > 4 and abs(np.diff(off, axis=0)).max() < 1.5
    assert off[:51].max() < 1e-4 and off[-180:].max() < 1e-4
    assert noisy.values[:, :6] == pytest.approx(plain.values[:, :6], abs=1e-9)
    assert (perform(queue("clap clap~ idle~ idle~ idle"), seed + 1).values != noisy.values).any()


@pytest.mark.parametrize("name", SHIPPED)
def test_each_motion_loops_with_a_foot_on_the_floor(name):
    motion = perform(queue(name), ring=True)
    assert motion.values[-1, 3:] == pytest.approx(motion.values[0, 3:])
    ankles = motion.positions()[:, [JOINT("Rankle"), JOINT("Lankle")], 1].min(1)
    assert ankles.min() > 4.5 and ankles.max() < 9
    gone = np.linalg.norm(motion.values[-1, :3] - motion.values[0, :3])
    assert gone > 60 if name == "walk" else gone < 1e-6


def test_the_motions_do_what_they_are_called():
    at = {name: perform(queue(name), ring=True).positions() for name in SHIPPED}
    hands = np.linalg.norm(at["clap"][:, JOINT("Rwrist")] - at["clap"][:, JOINT("Lwrist")], axis=1)
    assert hands.min() < 2 and hands.max() > 20
    waving = at["wave"][:, JOINT("Rwrist")]
    assert waving[:, 1].min() > 85 and np.ptp(waving[:, 0]) > 15
    steps = -np.diff(at["walk"][:, 0, 2])
    assert steps.min() > 0.5 * steps.mean()
    hips, feet = at["rhumba"][:, 0, 0], at["rhumba"][:, JOINT("Rankle"), 0]
    assert np.ptp(hips) > 8 and np.ptp(feet) < 4


@pytest.mark.parametrize("name", OSCILLATORS)
def test_an_oscillator_runs_from_one_limit_to_the_other_and_back(name):
    values = OSCILLATORS[name](np.linspace(0, 1, 101))
    assert (values[0], values[-1], values.min(), values.max()) == pytest.approx((0, 0, 0, 1))


def test_a_file_is_read_as_people_save_it(studio):
    text = "FORMAT 1\r\nseconds = 2 # long\r\nr_elbow\tX −10° 90 Sine times 2 delay .25\r\n"
    move = read_move(studio.write("m.puppet", text.encode("utf-16")))
    assert move.angles(np.array([0, 7.5, 22.5]))[:, JOINT("Relbow"), 0] == pytest.approx(
        [40, -10, 90]
    )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("RightElbow x 1", 'Did you mean "Relbow"'), ("Nod w 1", "x, y, z"), ("Nod x 1,5", "decimal comma"),
        ("Nod x 1 2 sin", 'Did you mean "sine"'), ("Nod x 1 sine", "two angles"), ("Nod x nan", "number"),
        ("Nod x 1 2 times 1.5", "whole number"), ("Nod x 1 2 times 99", "too fast"), ("Nod x 1 2 delay", "needs a number"),
        ("Nod x 400", "360"), ("Waist y 3", "line 3"), ("seconds 1", "twice"), ("Nod", "an axis"), ("travel far", "travel yes"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_with_its_line(studio, line, said):
    with pytest.raises(AssetError) as caught:
        read_move(studio.write("m.puppet", f"format 1\nseconds 1\nWaist y 1\n{line}"))
    assert caught.value.line == 4 and said in caught.value.cause


@pytest.mark.parametrize(("text", "said"), [("", "empty"), ("format 2", "format 1"), ("Nod x 1", "begins with"), ("format 1", "how long")])  # fmt: skip
def test_a_file_must_give_its_format_and_length(studio, text, said):
    with pytest.raises(AssetError, match=said):
        read_move(studio.write("m.puppet", text))


def test_a_queue_has_a_limit():
    with pytest.raises(MotionError, match="20 minutes"):
        perform(queue("idle") * 201)
