"""The few things that each Whisper engine does, and a stretch of audio as the encoder has seen it."""

import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, peak
from vocal.audio.vad import FRAME, SPEECH_ON, Vad
from vocal.providers.base import MAX_UTTERANCE_S, Word, give_up_if_stale

STEP_S = 0.02
"""Whisper's unit of time."""
SHORTEST_WINDOW_S = 3.0
WINDOW_MARGIN_S = 1.0
LOOP_TOKENS = 4
"""To avoid loops, no run of this many tokens is written twice."""
_SOUND_TAG = re.compile(r"\[[^\]]*\]|^\s*\([^)]*\)\s*$|\*[^*]*\*|[♪♫]")
_QUIET_PEAK = 0.25


def words_only(text: str) -> str:
    """Without captions such as [BLANK_AUDIO], and empty if no word is left."""
    text = " ".join(_SOUND_TAG.sub(" ", text).split()).lstrip(".… ")
    return text if any(character.isalnum() for character in text) else ""


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:'\w+)?", text.lower())


@dataclass(frozen=True)
class Request:
    language: str
    hint: str
    most_tokens: int
    avoid_loops: bool = False


@dataclass(frozen=True)
class Decoded:
    text: str
    hint: str
    logprob: float
    """The mean over its tokens."""
    no_speech: float
    ran_on: bool
    """It wrote more than anyone can say in the time."""

    @property
    def loops(self) -> bool:
        raw = self.text.encode()
        return self.ran_on or len(raw) > 2.4 * len(zlib.compress(raw))

    @property
    def repeats(self) -> bool:
        """It ends by starting again: the short window's usual way of failing."""
        said = words(self.text)
        size = min(3, len(said) // 2)
        tail = said[-size:]
        return size > 0 and any(said[at : at + size] == tail for at in range(len(said) - 2 * size + 1))

    @property
    def is_noise(self) -> bool:
        return self.no_speech > 0.6 and self.logprob < -0.8


@dataclass(frozen=True)
class Followed:
    """A given text, laid against the audio."""

    logprobs: list[float]
    starts_s: list[float]
    """Where each token starts, and then where the last one ends."""


class Model(ABC):
    """A loaded Whisper."""

    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = languages

    @abstractmethod
    def tokenizer(self, language: str) -> Any: ...

    @abstractmethod
    def encode(self, samples: Samples, window_s: float) -> Any:
        """Encode `window_s` only, and fill the rest of the 30 s from a silence that was encoded once."""

    @abstractmethod
    def detect(self, encoded: Any) -> dict[str, float]:
        """Each language's probability. Only for a multilingual model."""

    @abstractmethod
    def decode(self, encoded: Any, request: Request) -> Decoded: ...

    @abstractmethod
    def follow(
        self, encoded: Any, duration_s: float, language: str, hint: str, tokens: list[int]
    ) -> Followed | None:
        """None if this model can't."""

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer("en").encode(text))


class Stretch:
    """Up to 30 s of audio."""

    def __init__(self, model: Model, samples: Samples) -> None:
        self.model = model
        self.samples = samples
        self.duration_s = len(samples) / SPEECH_RATE_HZ
        self._window_s = min(max(SHORTEST_WINDOW_S, self.duration_s + WINDOW_MARGIN_S), MAX_UTTERANCE_S)

    @cached_property
    def _audible(self) -> Samples:
        """Whisper and the VAD both mishear faint audio, so bring that up."""
        level = peak(self.samples)
        return self.samples * np.float32(_QUIET_PEAK / level) if 0 < level < _QUIET_PEAK else self.samples

    @cached_property
    def encoded(self) -> Any:
        give_up_if_stale()
        return self.model.encode(self._audible, self._window_s)

    @cached_property
    def speech(self) -> Samples:
        """How likely each of the VAD's frames is to be speech."""
        whole = self._audible[: len(self.samples) - len(self.samples) % FRAME]
        return np.array(Vad().probabilities(whole) if len(whole) else [], np.float32)

    def widen(self) -> bool:
        """Go over to the full window that Whisper was trained on. False if that is no change."""
        if self._window_s >= MAX_UTTERANCE_S:
            return False
        give_up_if_stale()
        self._window_s = MAX_UTTERANCE_S
        self.encoded = self.model.encode(self._audible, self._window_s)
        return True

    def decode(self, request: Request) -> Decoded:
        encoded = self.encoded
        give_up_if_stale()
        return self.model.decode(encoded, request)

    def follow(self, language: str, hint: str, text: str) -> Followed | None:
        give_up_if_stale()
        # Whisper reads 448 tokens, the hint among them. It can't have written more than half of that.
        tokens = self.model.tokenizer(language).encode(f" {text}")[:224]
        return self.model.follow(self.encoded, self.duration_s, language, hint, tokens)

    def timed(self, language: str, decoded: Decoded) -> list[Word]:
        """Its words, each over the speech that Whisper looked at while it wrote that word."""
        if not (said := decoded.text.split()):
            return []
        edges = np.cumsum([0, *(self.model.count_tokens(f" {word}") for word in said)])
        followed = self.follow(language, decoded.hint, decoded.text) or Followed(
            [decoded.logprob] * edges[-1], np.linspace(0, self.duration_s, edges[-1] + 1).tolist()
        )
        edges = edges.clip(max=len(followed.logprobs))
        spoken_s = np.flatnonzero(self.speech >= SPEECH_ON) * FRAME / SPEECH_RATE_HZ
        timed = []
        for text, first, stop in zip(said, edges, edges[1:], strict=False):
            start_s, end_s = (min(followed.starts_s[at], self.duration_s) for at in (first, stop))
            # The path through the tokens has no pauses, so each one falls to a word beside it.
            if len(own_s := spoken_s[(start_s <= spoken_s) & (spoken_s < end_s)]):
                start_s, end_s = float(own_s[0]), min(end_s, float(own_s[-1]) + FRAME / SPEECH_RATE_HZ)
            letters = followed.logprobs[first : stop - (stop - first > 1 and not text[-1].isalnum())]
            timed.append(Word(text, start_s, end_s, float(np.exp(np.mean(letters or decoded.logprob)))))
        return timed
