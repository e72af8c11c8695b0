"""Two shipped clips in Piper's public-domain ljspeech voice, and where the speech is in other clips."""

import functools
import wave
from typing import NamedTuple

import numpy as np

from vocal import paths
from vocal.audio import vad
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, from_pcm16, join
from vocal.providers.parakeet.network import FRAME

PROOF_WORDS = "And what is your answer?"
_STEP = count(0.02)
_STEPS = 8
_LEAD_IN_GAIN = 0.7
"""Beside a louder voice, the model takes the user for background."""


@functools.cache
def shipped(name: str) -> Samples:
    """`proof` or `lead-in`, a whole number of frames long."""
    with wave.open(str(paths.SHIPPED_DIR / f"clips/{name}.wav")) as file:
        samples = from_pcm16(file.readframes(file.getnframes()))
    return np.pad(samples, (0, -len(samples) % FRAME))


def _powers(samples: Samples) -> Samples:
    powers: Samples = samples[: len(samples) - len(samples) % _STEP].reshape(-1, _STEP).var(axis=1)
    return powers


def _loudness(samples: Samples) -> float:
    return float(np.sqrt(np.sort(_powers(samples))[-_STEPS:].mean()))


def room_tone(samples: Samples, length: int) -> Samples:
    """The quietest part of `samples`, over and over. Zeros would upset the features' normalisation."""
    powers = _powers(samples)
    steps = max(1, min(_STEPS, len(powers) // 8))
    start = _STEP * int(np.convolve(powers, np.ones(steps), "valid").argmin())
    room = samples[start : start + steps * _STEP]
    return np.resize(join([room, room[::-1]]), length)


def lead_in(samples: Samples) -> Samples:
    """Two English words to put before `samples`, as if said in the same room."""
    words = shipped("lead-in")
    gain = np.float32(_LEAD_IN_GAIN * _loudness(samples) / _loudness(words))
    return gain * words + room_tone(samples, len(words))


class Speech(NamedTuple):
    start: int
    end: int
    likely_s: float
    sure_s: float
    """How much of it is probably speech, and how much beyond doubt."""


def speech_in(samples: Samples, level: float) -> Speech | None:
    """`level` is the peak of the clip that they are from. The detector is deaf to a faint one."""
    audible = samples * np.float32(max(1, 0.1 / max(level, 1e-4)))
    chances = np.array(vad.Vad().probabilities(np.pad(audible, (0, -len(samples) % vad.FRAME))))
    if not (chances >= vad.SPEECH_ON).any():
        return None
    first, last = np.flatnonzero(chances >= vad.SPEECH_OFF)[[0, -1]].tolist()
    lengths_s = (int((chances >= bar).sum()) * vad.FRAME / SPEECH_RATE_HZ for bar in (vad.SPEECH_ON, 0.9))
    return Speech(first * vad.FRAME, min(len(samples), (last + 1) * vad.FRAME), *lengths_s)
