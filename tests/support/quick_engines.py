"""Instant engines for a loopback server, where a test is about the protocol and not the speech."""

import numpy as np

from vocal.audio.samples import Audio, count
from vocal.providers.base import Transcript


def tone(seconds, rate_hz=16_000):
    return (0.3 * np.sin(2 * np.pi * 220 * np.arange(count(seconds, rate_hz)) / rate_hz)).astype(np.float32)


class Hummer:
    """Hums for a second, whatever the text."""

    def stream(self, text):
        yield Audio(tone(1, 24_000), 24_000)


class Stopwatch:
    """Hears how much sound it was given, which shows whether any was lost or sent twice."""

    def transcribe(self, samples, *, terms=(), timestamps=False):
        loud_s = np.square(samples).sum() / np.square(tone(1)).sum()
        return Transcript(f"Heard {loud_s:.1f} seconds.")
