"""A synthetic user: Piper, saying each text the same way every time.

With TEST_ROUNDING set to a number, each take differs in its last bits, as it does on another processor.
That is enough to change the recogniser's own rounding, so a test that hangs on a close call fails.
"""

import functools
import hashlib
import os
from importlib.metadata import version
from pathlib import Path

import numpy as np

from vocal import files, paths
from vocal.audio import samples
from vocal.audio.samples import SPEECH_RATE_HZ, count, join, silence
from vocal.providers import onnx_voice, piper

_GAIN = 0.625
"""Piper peaks at 0.8, and this user at 0.5."""


@functools.cache
def loaded():
    voice = piper.Piper(None, None, repeatable=True)
    voice.load()
    return voice


@functools.cache
def _takes():
    """The folder in which workers and later runs find the takes, until the code that makes them changes."""
    makers = [Path(module.__file__).read_text() for module in (piper, onnx_voice, samples)]
    makers += map(version, ("piper-tts", "onnxruntime", "soxr"))
    return paths.SKILL_DIR / ".speech_cache" / _digest("".join(makers))


def _digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@functools.cache
def spoken(text):
    if not (file := _takes() / _digest(text)).exists():
        with files.staged(file) as staging:
            loaded().speak(text).at(SPEECH_RATE_HZ).samples.astype(np.float32).tofile(staging)
    take = np.fromfile(file, np.float32) * _GAIN
    if seed := os.environ.get("TEST_ROUNDING"):
        take *= np.random.default_rng(int(seed)).normal(1, 1e-5, len(take)).astype(np.float32)
    return take


def script(*parts):
    """Texts to say, and numbers for seconds of silence."""
    return join(spoken(part) if isinstance(part, str) else silence(count(part)) for part in parts)
