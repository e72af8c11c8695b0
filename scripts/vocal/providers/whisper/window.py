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
from vocal.audio.vad import FRAME, Vad
from vocal.providers.base import MAX_UTTERANCE_S, give_up_if_stale

STEP_S = 0.02
"""Whisper's unit of time."""
SHORTEST_WINDOW_S = 3.0
WINDOW_MARGIN_S = 1.0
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
    timestamps: bool = False
    barred: Sequence[int] = ()
    avoid_loops: bool = False
    with_opening: bool = False


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    text: str
    logprob: float
    """The mean over its tokens."""
    no_speech: float
    ran_on: bool
    """It wrote more than anyone can say in the time."""
    last_word_probability: float = 1.0
    opening: Samples | None = None
    """How likely each token was to come first, if that was asked for."""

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
        self._latest: Stretch | None = None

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
        self, encoded: Any, duration_s: float, language: str, hint: str, texts: Sequence[list[int]]
    ) -> list[Followed]:
        """One for each text, or none if this model can't."""

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer("en").encode(text))

    @cached_property
    def hyphens(self) -> list[int]:
        """The tokens that Whisper writes in place of the spoken word "dash"."""
        marks = ("-", " -", "–", " –", "—", " —", ".-", ",-", "--", " --")
        return [tokens[0] for mark in marks if len(tokens := self.tokenizer("en").encode(mark)) == 1]

    @cached_property
    def numerals(self) -> list[int]:
        """The tokens with a digit in them."""
        tokenizer = self.tokenizer("en")
        written = (
            f"{space}{n:0{width}}" for space in ("", " ") for n in range(2100) for width in (1, 2, 3, 4)
        )
        longer = (
            f"{space}{digit * size}" for space in ("", " ") for digit in "0123456789" for size in range(4, 17)
        )
        return sorted(
            {token for text in {*written, *longer} for token in tokenizer.encode(text)}
            - {*tokenizer.encode(" ")}
        )

    def stretch(self, samples: Samples) -> "Stretch":
        """A second question about the same audio is spared the encoder, which is most of the work."""
        latest = self._latest
        if not (latest and np.array_equal(latest.samples, samples)):
            latest = self._latest = Stretch(self, samples.copy())
        return latest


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

    def follow(self, language: str, hint: str, texts: Sequence[str]) -> list[Followed]:
        give_up_if_stale()
        tokenizer = self.model.tokenizer(language)
        # Whisper reads 448 tokens, the hint among them. It can't have written more than half of that.
        tokens = [tokenizer.encode(f" {text}")[:224] for text in texts]
        return self.model.follow(self.encoded, self.duration_s, language, hint, tokens)
