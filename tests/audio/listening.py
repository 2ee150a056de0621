"""Sounds, Frames and measurements for the audio tests."""

import numpy as np
import soundfile

from xpy.assets.sound import load_sound
from xpy.geometry.matrices import compose
from xpy.geometry.rotations import about
from xpy.world.frame import Frame, Placed, Presence, Surroundings, Voice

SAMPLE_FILES = [
    "ping_pong.mp3",
    "pluck-pcm24.aiff",
    "pluck-pcm8.wav",
    "pluck-ulaw.aifc",
    "shot.ogg",
]
LEFT, RIGHT = (-2, 0, 0), (2, 0, 0)


def sine(pitch, seconds=1.0, rate=48_000, size=0.5):
    return size * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)


def saved(path, signal, rate=48_000):
    soundfile.write(path, signal, rate)
    return load_sound(path)


def voice(sound, at=(0, 0, 0), id=1, matrix=None, **fields):
    fields = {"start": 0, "length": sound.seconds, **fields}
    return Placed(id, Voice(sound, **fields), compose(at) if matrix is None else matrix)


def visitor(name="first", at=(0, 0, 0), heading=0, scale=1):
    head = compose(at, about((0, 0, 1), heading), scale)
    return Presence(name, np.eye(4), head, head)


def frame(time, voices, *visitors, metres_per_unit=1):
    """As the world would give it: without voices that are yet to start or have ended."""
    playing = tuple(
        placed
        for placed in voices
        if placed.item.start <= time
        and (placed.item.loop or time < placed.item.start + placed.item.length)
    )
    visitors = visitors or (visitor(),)
    return Frame(0, time, metres_per_unit, None, Surroundings(), playing, visitors, ())


def loudness(signal):
    return np.sqrt(np.mean(np.square(signal), axis=0))


def band(signal, pitch, rate):
    """The root of each channel's energy near a pitch, wherever in the recording it falls."""
    spectrum = abs(np.fft.rfft(signal, axis=0)) ** 2
    near = abs(np.fft.rfftfreq(len(signal), 1 / rate) - pitch) < 40
    return np.sqrt(2 * spectrum[near].sum(0) / len(signal) / rate)
