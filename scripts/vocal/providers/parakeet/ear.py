"""One pass over a clip, with what the model needs to hear a short one rightly."""

import functools
import wave
from dataclasses import replace
from pathlib import Path

import numpy as np

from vocal import paths
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, from_pcm16, join, peak
from vocal.providers.base import Word
from vocal.providers.parakeet.network import FRAME, FRAME_S, Network
from vocal.providers.parakeet.search import search
from vocal.providers.parakeet.tokens import Tokens

KNOWN_WORDS = "And what is your answer?"
_SHORT = count(2)


@functools.cache
def known_clip() -> Samples:
    """KNOWN_WORDS in Piper's ljspeech voice, which is in the public domain. It is whole frames long."""
    with wave.open(str(paths.SHIPPED_DIR / "clips/lead-in.wav")) as file:
        samples = from_pcm16(file.readframes(file.getnframes()))
    return np.pad(samples, (0, -len(samples) % FRAME))


def _fitted(word: Word, latest_s: float, samples: Samples) -> Word:
    """After silence, the model writes a word's first token before the word begins."""
    end_s = min(word.end_s, latest_s)
    levels = np.abs(samples[count(word.start_s) : count(end_s)])
    quiet = int(np.argmax(levels >= 0.05 * levels.max())) if len(levels) else 0
    return replace(word, start_s=word.start_s + quiet / SPEECH_RATE_HZ, end_s=end_s)


class Ear:
    def __init__(self, folder: Path) -> None:
        self._network = Network(folder)
        self._tokens = Tokens(folder / "tokenizer.json")

    def plainly(self, samples: Samples) -> list[Word]:
        return self._pass(samples, 0, "", "en")

    def hear(self, samples: Samples, language: str, before: str, from_s: float) -> list[Word]:
        if len(samples) < FRAME:
            return []
        if len(samples) < _SHORT and language == "en" and not before and not from_s:
            lead = known_clip() * np.float32(peak(samples) / peak(known_clip()))
            heard = self._pass(join([lead, samples]), len(lead) // FRAME, KNOWN_WORDS, language)
        else:
            heard = [
                word.later(round(from_s / FRAME_S) * FRAME_S)
                for word in self._pass(samples, round(from_s / FRAME_S), before, language)
            ]
        ends_s = [*(word.start_s for word in heard[1:]), len(samples) / SPEECH_RATE_HZ]
        return [_fitted(word, end_s, samples) for word, end_s in zip(heard, ends_s, strict=False)]

    def _pass(self, samples: Samples, first: int, before: str, language: str) -> list[Word]:
        tokens = self._tokens
        frames = self._network.encode(samples)
        found = search(self._network, frames, first, tokens.of(before), tokens.barred(language))
        return [tokens.word(group, -first * FRAME_S) for group in tokens.by_word(found)]
