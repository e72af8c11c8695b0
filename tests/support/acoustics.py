"""A room in software, which runs as fast as it is read: the user, the speaker's echo and some hiss."""

import time

import numpy as np

from support.voice import spoken
from vocal.audio.microphone import Block
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count, silence
from vocal.audio.speaker import Speaker
from vocal_bench.virtual_room import hiss

BLOCK = 320


class Reader:
    """A synthesizer that says the same thing the same way every time, at another pitch than the user."""

    def stream(self, text):
        yield Audio(1.6 * spoken(text), 19_000).at(SPEECH_RATE_HZ)


class SimulatedRoom:
    live, duplex = False, True

    def __init__(self, user=None, at_s=0.0, *, echo_db=None, delay_s=0.15, distort=None, seconds=90):
        self.speaker = Speaker(SPEECH_RATE_HZ)
        self.position = 0
        self.played = silence(count(seconds))
        self._air = hiss(count(seconds + 2))
        if user is not None:
            self._air[count(at_s) : count(at_s) + len(user)] += user
        self._gain = 0 if echo_db is None else 10 ** (echo_db / 20)
        self._delay = count(delay_s)
        self._distort = distort or (lambda samples, position: samples)

    def read(self):
        speech, cues = self.speaker.pull(BLOCK)
        at, self.position = self.position, self.position + BLOCK
        self.played[at : at + BLOCK] = speech
        self._air[at + self._delay : at + self._delay + BLOCK] += self._gain * self._distort(
            speech + cues, at
        )
        return Block(self._air[at : at + BLOCK].copy(), speech, time.monotonic())

    @property
    def quiet_from_s(self):
        return np.flatnonzero(np.abs(self.played) > 0.003)[-1] / SPEECH_RATE_HZ


def cough(seconds=0.35):
    """A burst of low-passed noise with a sharp attack."""
    noise = np.random.default_rng(1).standard_normal(count(seconds))
    shaped = np.convolve(noise, np.hanning(12) / 6, "same") * np.exp(-np.linspace(0, 4, len(noise)))
    return (0.8 * shaped).astype(np.float32)


def click():
    return np.array([0.9, -0.9, 0.5, -0.3] * 8, np.float32)
