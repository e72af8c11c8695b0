"""Judges a recording that a voice is to be cloned from."""

from pathlib import Path

import numpy as np

from vocal.audio import files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, peak
from vocal.audio.vad import FRAME, SPEECH_ON, Vad
from vocal.errors import VocalError
from vocal.studio import quality

RATE_HZ = 48_000
LEAST_SPEECH_S = 2.0
LONGEST_S = 120
_WANTED = "Record 5 to 20 seconds of one person speaking clearly in a quiet room."


def read(path: Path) -> Audio:
    """The recording, if it has enough usable speech."""
    audio = Audio(files.read(path, RATE_HZ, limit_s=LONGEST_S), RATE_HZ)
    speech_s = _speech_s(audio)
    if not speech_s:
        raise VocalError(f"{path} has no speech in it.", _WANTED)
    if speech_s < LEAST_SPEECH_S:
        raise VocalError(
            f"{path} is too short: it has {speech_s:.1f} s of speech, and needs {LEAST_SPEECH_S:g} s.",
            _WANTED,
        )
    if any(fault.rule == "clipped" for fault in quality.inspect([audio], "")):
        raise VocalError(
            f"{path} is clipped, and a clone would copy the distortion.", "Record it at a lower level."
        )
    return audio


def _speech_s(audio: Audio) -> float:
    samples = audio.at(SPEECH_RATE_HZ).samples
    samples = samples[: len(samples) - len(samples) % FRAME]
    if not peak(samples):
        return 0.0
    probabilities = Vad().probabilities(samples * np.float32(0.5 / peak(samples)))
    return sum(probability >= SPEECH_ON for probability in probabilities) * FRAME / SPEECH_RATE_HZ
