import os
import tracemalloc
import wave

import numpy as np
import pytest
import soundfile

import needs
from audio.listening import LEFT, SAMPLE_FILES, band, frame, loudness, saved, sine, visitor, voice
from xpy.assets.files import AssetError
from xpy.assets.sound import load_sound, samples
from xpy.audio import wav
from xpy.audio.mixdown import RATE, Mixdown
from xpy.world.frame import Ramp

BIT = 1 / 32768


@pytest.fixture
def mix(tmp_path):
    def mix(frames):
        mixdown = Mixdown(tmp_path / "out.wav")
        for each in frames:
            mixdown.update(each)
        mixdown.close()
        return soundfile.read(tmp_path / "out.wav")[0]

    return mix


@pytest.fixture
def steady(tmp_path):
    """A constant, so that what is written shows the gain itself."""
    return saved(tmp_path / "steady.wav", np.full(RATE, 0.5))


def steps(seconds):
    return np.arange(round(seconds * 60) + 1) / 60


def playing(seconds, *voices):
    return (frame(time, voices) for time in steps(seconds))


@pytest.mark.parametrize("name", SAMPLE_FILES)
def test_every_sample_file_is_louder_on_its_side_and_turning_swaps_the_sides(mix, name):
    voices = [voice(load_sound(needs.shared(f"data/sounds/{name}")), LEFT)]
    left, right = loudness(mix(playing(0.5, *voices)))
    assert left > 3 * right > 0
    turned = loudness(mix(frame(time, voices, visitor(heading=180)) for time in steps(0.5)))
    assert turned == pytest.approx([right, left], rel=0.01)


@pytest.mark.parametrize("times", [[0], [0, 0, 0.001], [0, 0.013, 0.013, 0.4, 2.5]])
def test_the_file_is_16_bit_stereo_as_long_as_the_scene(mix, tmp_path, steady, times):
    mix(frame(time, [voice(steady)]) for time in times)
    with wave.open(str(tmp_path / "out.wav")) as file:
        assert file.getparams()[:4] == (2, 2, RATE, round(times[-1] * RATE))


@pytest.mark.parametrize("start", [0, 0.05, 0.1234])
def test_a_stereo_voice_that_is_not_spatial_is_copied_exactly_from_its_start(mix, tmp_path, start):
    noise = np.random.default_rng(0).uniform(-1, 1, (5000, 2))
    sound = saved(tmp_path / "noise.flac", noise)
    expected = np.zeros((RATE // 2, 2))
    expected[round(start * RATE) :][:5000] = samples(sound) * BIT
    assert (mix(playing(0.5, voice(sound, LEFT, start=start, spatial=False))) == expected).all()


def test_a_spatial_stereo_file_is_folded_and_placed(mix, tmp_path):
    sound = saved(tmp_path / "two.flac", np.stack([sine(400), sine(900)], 1))
    out = mix(playing(1, voice(sound, LEFT)))
    assert band(out, 900, RATE) == pytest.approx(band(out, 400, RATE), rel=0.01)
    assert band(out, 900, RATE)[0] > 3 * band(out, 900, RATE)[1]


def test_a_voice_that_appears_late_plays_from_the_right_place_without_a_click(mix, tmp_path):
    slope = np.linspace(0.2, 0.8, RATE)
    late = voice(saved(tmp_path / "slope.wav", slope), spatial=False)
    out = mix(frame(time, [late] if time > 0.5 else []) for time in steps(0.9))[:, 0]
    assert not out[: RATE // 2].any()
    assert out[25_000:] == pytest.approx(slope[25_000 : len(out)], abs=2 * BIT)
    assert abs(np.diff(out)).max() < 0.005


@pytest.mark.parametrize("rate", [8000, 11025, 44100, 44101, 48000, 96000])
def test_a_loop_at_any_rate_is_a_pure_tone_across_its_seams(mix, tmp_path, rate):
    period = rate // 10
    pitch = 100 * rate / period
    sound = saved(tmp_path / "tone.wav", sine(pitch, period / rate, rate), rate)
    out = mix(playing(0.5, voice(sound, loop=True, spatial=False)))[:, 0]
    assert abs(out - sine(pitch, 0.5))[200:].max() < 6 * BIT


def test_pitches_too_high_for_the_file_are_removed_rather_than_aliased(mix, tmp_path):
    sound = saved(tmp_path / "bat.wav", sine(30_000, 1, 96_000), 96_000)
    assert abs(mix(playing(0.3, voice(sound)))[200:]).max() < 4 * BIT


def test_a_voice_that_has_looped_for_a_year_is_still_in_step(mix, tmp_path):
    sound = saved(tmp_path / "tone.wav", sine(1000, 1, 44_100), 44_100)
    out = mix(playing(0.1, voice(sound, start=-365 * 86_400, loop=True, spatial=False)))[:, 0]
    assert abs(out - sine(1000, 0.1))[300:].max() < 6 * BIT


@pytest.mark.parametrize("loop", [False, True])
def test_a_length_shorter_than_the_file_cuts_it_without_a_click(mix, tmp_path, loop):
    sound = saved(tmp_path / "hum.wav", sine(50))
    out = mix(playing(0.5, voice(sound, length=0.105, loop=loop, spatial=False)))[:, 0]
    assert abs(np.diff(out)).max() < 0.006
    assert out[5040:].any() == loop
    assert not loop or (out[5400:10_000] == out[360:4960]).all()


def test_a_loop_longer_than_the_file_has_silence_between_repeats(mix, tmp_path):
    sound = saved(tmp_path / "blip.wav", np.full(100, 0.5))
    out = mix(playing(0.3, voice(sound, length=0.1, loop=True)))[:, 0]
    assert list(np.flatnonzero(out)) == [n for n in range(len(out)) if n % 4800 < 100]


@pytest.mark.parametrize("repeat", [False, True])
def test_stopping_is_prompt_and_does_not_click(mix, steady, repeat):
    voices = [voice(steady, spatial=False)]
    frames = [frame(0, voices), *[frame(0.1, voices)] * repeat, frame(0.1, []), frame(0.2, [])]
    out = mix(frames)[:, 0]
    assert (out[:4800] == 0.5).all()
    assert not out[4800 + 240 :].any()
    assert abs(np.diff(out)).max() < 0.003


def test_a_jump_of_the_head_is_spread_across_the_step(mix, steady):
    voices = [voice(steady, LEFT)]
    frames = [frame(0, voices), frame(0.1, voices)]
    frames += [frame(time, voices, visitor(heading=180)) for time in (0.1, 0.1 + 1 / 60)]
    out = mix(frames)
    assert abs(np.diff(out, axis=0)).max() < 0.001
    assert out[-1] == pytest.approx(out[0, ::-1], abs=0.001)


def test_a_fade_is_a_straight_line(mix, steady):
    out = mix(playing(0.5, voice(steady, fade=Ramp(0, 0.5, 0, 1), spatial=False)))
    assert out[:, 1] == pytest.approx(np.arange(len(out)) / RATE, abs=BIT)


def test_overload_is_turned_down_rather_than_clipped_and_the_gain_recovers(mix, tmp_path):
    tone = saved(tmp_path / "tone.wav", sine(440, 1.5))
    loud = voice(tone, id=2, start=0.25, length=0.5, amplitude=7, spatial=False)
    out = mix(playing(1.5, voice(tone, spatial=False), loud))[:, 0]
    assert out[14_400:33_600] == pytest.approx(sine(440, 1.5, size=1)[14_400:33_600], abs=0.02)
    assert out[-4800:] == pytest.approx(sine(440, 1.5)[-4800:], abs=2 * BIT)
    assert abs(np.diff(out)).max() < 0.1


def test_the_same_frames_give_the_same_samples(mix, tmp_path):
    sound = saved(tmp_path / "tone.ogg", sine(440, 1, 22_050), 22_050)
    voices = [voice(sound, (n - 2, 1, 0), id=n, start=n / 17, amplitude=2) for n in range(5)]
    assert (mix(playing(0.5, *voices)) == mix(playing(0.5, *voices))).all()


def test_memory_does_not_grow_with_the_recording(tmp_path, steady):
    mixdown = Mixdown(tmp_path / "out.wav")
    tracemalloc.start()
    for time in (0, 20):
        mixdown.update(frame(time, [voice(steady, loop=True)]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    mixdown.close()
    assert peak < (tmp_path / "out.wav").stat().st_size / 2


def test_a_file_too_large_for_wav_becomes_rf64(mix, tmp_path, steady, monkeypatch):
    monkeypatch.setattr(wav, "RIFF_LIMIT", 10_000)
    out = mix(playing(0.5, voice(steady, spatial=False)))
    assert soundfile.info(tmp_path / "out.wav").format == "RF64"
    assert out.shape == (RATE // 2, 2)
    assert (out == 0.5).all()


def test_an_older_file_stays_until_close_and_survives_abandon(tmp_path):
    path = tmp_path / "out.wav"
    path.write_bytes(b"older")
    mixdown = Mixdown(path)
    mixdown.update(frame(1, []))
    mixdown.abandon()
    mixdown.close()
    assert path.read_bytes() == b"older"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["absent/out.wav", "."])
def test_a_bad_path_is_refused_at_once(tmp_path, name):
    with pytest.raises(AssetError, match="cannot be written"):
        Mixdown(tmp_path / name)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on file size to set")
def test_running_out_of_room_is_reported_and_leaves_nothing_behind(tmp_path):
    import resource

    mixdown, limits = Mixdown(tmp_path / "out.wav"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(AssetError, match="cannot be written"):
            mixdown.update(frame(1, []))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []
