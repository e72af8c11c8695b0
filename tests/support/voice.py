"""A synthetic user: Piper, saying each text the same way every time."""

import functools

from vocal.audio.samples import SPEECH_RATE_HZ, count, join, silence
from vocal.providers.piper import Piper

_GAIN = 0.625
"""Piper peaks at 0.8, and this user at 0.5."""


@functools.cache
def loaded():
    voice = Piper(None, None, repeatable=True)
    voice.load()
    return voice


@functools.cache
def spoken(text):
    return loaded().speak(text).at(SPEECH_RATE_HZ).samples * _GAIN


def script(*parts):
    """Texts to say, and numbers for seconds of silence."""
    return join(spoken(part) if isinstance(part, str) else silence(count(part)) for part in parts)
