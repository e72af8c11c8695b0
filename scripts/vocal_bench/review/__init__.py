"""Review by ear: whether changed code sounds changed, and how long a hunk takes to hear."""

import functools
from typing import Any

from vocal.text import homographs


@functools.cache
def _espeak() -> Any:
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()


def phonemes(speech: str) -> str:
    """What Piper and Kokoro are given for it."""
    return " ".join(map("".join, _espeak().phonemize("en-us", homographs.respelled(speech))))


def sounds(speech: str) -> str:
    """The same without pauses, stress or the gaps between words, on which a listener should not depend."""
    return "".join(sound for sound in phonemes(speech) if sound not in ' ,.;:!?-ˈˌ()"')
