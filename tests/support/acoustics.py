"""Sounds for a simulated room: a voice for the agent, and noises."""

import numpy as np

from support.voice import spoken
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count


class Reader:
    """A synthesizer that says the same thing the same way every time, at another pitch than the user."""

    def stream(self, text):
        yield Audio(1.6 * spoken(text), 19_000).at(SPEECH_RATE_HZ)


def cough(seconds=0.35):
    """A burst of low-passed noise with a sharp attack."""
    noise = np.random.default_rng(1).standard_normal(count(seconds))
    shaped = np.convolve(noise, np.hanning(12) / 6, "same") * np.exp(-np.linspace(0, 4, len(noise)))
    return (0.8 * shaped).astype(np.float32)


def click():
    return np.array([0.9, -0.9, 0.5, -0.3] * 8, np.float32)
