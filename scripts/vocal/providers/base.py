"""The contract between vocal and a speech engine.

Constructors are cheap and import nothing heavy: the work starts in `load` or on first use.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:  # The command line imports this module, and must start without numpy.
    from vocal.audio.samples import Audio, Samples

MAX_UTTERANCE_S = 30
"""The most audio that one call to `transcribe` is given. `longform` cuts up anything longer."""
UNCLEAR = "[unclear]"
FOREIGN = "[another language]"
"""Marks that stand in a transcript for speech that gave no words. Being text, they travel every path."""
IsStale = Callable[[], bool]
"""Whether the answer to a call is no longer wanted."""
STALE_POLL_S = 0.01


def never() -> bool:
    return False


_is_stale: ContextVar[IsStale] = ContextVar("is_stale", default=never)


@contextmanager
def until_stale(is_stale: IsStale) -> Iterator[None]:
    """An engine called in this block raises CancelledError at its next step, once `is_stale` says so."""
    token = _is_stale.set(is_stale)
    try:
        give_up_if_stale()
        yield
    finally:
        _is_stale.reset(token)


def staleness() -> IsStale:
    """The test in force, for an engine that watches it from another thread."""
    return _is_stale.get()


def give_up_if_stale() -> None:
    if _is_stale.get()():
        from concurrent.futures import CancelledError

        raise CancelledError


@dataclass(frozen=True)
class Voice:
    id: str
    name: str
    detail: str = ""


@dataclass(frozen=True)
class Style:
    """What a clip may ask of a synthesizer beyond the settings. The registry says who honours what."""

    mode: str = "custom"
    """custom (a built-in voice), design (from `brief`) or clone (from `reference`)."""
    brief: str | None = None
    reference: Path | None = None
    transcript: str | None = None
    """What is said in `reference`."""
    delivery: str | None = None
    """Free text on how to speak."""
    language: str | None = None
    seed: int | None = None
    variation: str | None = None
    """expressive, balanced or consistent."""


@dataclass(frozen=True)
class Segment:
    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True)
class Word:
    text: str
    """As it is written, with its marks."""
    start_s: float
    end_s: float
    confidence: float = 1.0

    def later(self, by_s: float) -> Word:
        return replace(self, start_s=round(self.start_s + by_s, 3), end_s=round(self.end_s + by_s, 3))


@dataclass(frozen=True)
class Transcript:
    text: str
    segments: tuple[Segment, ...] = ()
    """Present where timestamps were asked for, and where a stretch is marked: each mark is a segment."""
    language: str | None = None
    confidence: float = 1.0
    """The geometric mean of its words' or tokens' probabilities, or 1 from an engine that does not say."""
    last_word_confidence: float = 1.0
    words: tuple[Word, ...] = ()
    """Those of `text`, in order, from an engine that can time them."""

    def with_words(self, words: Sequence[Word]) -> Transcript:
        """With the text and the confidences that follow from `words`, and no segments."""
        logprob = sum(math.log(max(word.confidence, 1e-6)) for word in words) / max(1, len(words))
        return replace(
            self,
            text=" ".join(word.text for word in words),
            segments=(),
            confidence=math.exp(logprob),
            last_word_confidence=words[-1].confidence if words else 1.0,
            words=tuple(words),
        )


class Engine(Protocol):
    @property
    def model_id(self) -> str:
        """The model or voice in use, for reports. Never an absolute path."""

    def load(self) -> None:
        """Get ready, downloading if need be. Later calls cost nothing."""

    def check(self) -> str:
        """Prove that the engine works and describe it in a line, or raise with the fix."""


class Synthesizer(Engine, Protocol):
    def voices(self) -> list[Voice]: ...

    def stream(self, text: str) -> Generator[Audio, None, None]:
        """Speak plain text of any length, at one rate. Closing the generator stops the work."""


class Transcriber(Engine, Protocol):
    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        """Transcribe audio that a VAD found speech in. `terms` are hints, the most important first."""


@runtime_checkable
class WordTimer(Protocol):
    """A transcriber that gives `words` only when it is asked for them, as not every server can."""

    def time_words(self, samples: Samples, *, terms: Sequence[str] = ()) -> Transcript: ...


@runtime_checkable
class Resumer(Protocol):
    """A transcriber that costs nothing to ask, and can take a sentence up in its middle."""

    def resume(self, samples: Samples, before: str, *, terms: Sequence[str] = ()) -> Transcript:
        """Transcribe audio that follows the words `before`, which are not in it nor in the result."""


@runtime_checkable
class Follower(Protocol):
    """A transcriber that costs nothing to ask, times its words, and can start between any two of them."""

    def follow(
        self,
        samples: Samples,
        *,
        before: str = "",
        from_s: float = 0.0,
        terms: Sequence[str] = (),
        name: str = "",
    ) -> Transcript:
        """The words from `from_s` on, which follow the words `before`. `name` is expected above all."""


@dataclass(frozen=True)
class Weights:
    key: str
    """Equal for engines that load the same model, whatever their rate or language."""
    is_cached: bool
    """It loads from vocal's own cache, with no download and no other path."""
    is_path: bool
    """It is a file or folder of the user's."""


@runtime_checkable
class LocalModel(Protocol):
    """An engine that loads a model from this machine's disk, which is worth keeping loaded."""

    def weights(self) -> Weights: ...

    def install(self) -> Path:
        """The model's place on the disk, downloading if need be, without loading it."""

    def share(self, loaded: Any) -> None:
        """Use the model of a loaded engine whose weights have the same key."""


class LiveTranscription(Protocol):
    """One utterance, sent as it is spoken. Its methods are called in order from one thread."""

    def feed(self, samples: Samples) -> None: ...

    def guess(self, is_stale: IsStale = never) -> Transcript:
        """The words so far. The speaker has paused and may go on. CancelledError if it goes stale."""

    def partial(self, is_stale: IsStale = never) -> Transcript | None:
        """The words so far, in mid-speech, or None where they would cost money or hold up a guess."""

    def finish(self) -> Transcript:
        """The final words of everything fed. More may still be fed, if the speaker goes on after all."""

    def close(self) -> None: ...


@runtime_checkable
class LiveTranscriber(Protocol):
    """A transcriber that can also listen along."""

    def live(self, terms: Sequence[str]) -> LiveTranscription: ...
