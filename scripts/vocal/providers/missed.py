"""Speech that one pass over a window of a recording loses: a sentence that the engine skipped, and the
second of two people who talk at once on channels of their own."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, peak
from vocal.audio.vad import FRAME, SPEECH_ON, Vad
from vocal.providers import segments
from vocal.providers.base import UNCLEAR, Segment, Transcript, Word
from vocal.text import fillers

Hear = Callable[[Samples], Transcript]
_FRAME_S = FRAME / SPEECH_RATE_HZ
_SLACK_S = 0.15
"""A word's sound outlasts the times that an engine gives it."""
_LEAST_SPEECH_S = 0.7
_MARKED_S = 1.5
"""Less speech than this with no words is a hesitation, a laugh or a cough."""
_GUESSED = 0.55
"""Words that were passed over once, and are less sure than this, were put to a murmur."""
_AT_ONCE_S = 0.4
_ONE_SOURCE = 0.5
"""How alike two channels' spectrograms, or their words, are when both microphones hear the same person."""


@dataclass(frozen=True)
class Window:
    start_s: float
    samples: Samples
    speech: Samples
    """How likely each of the VAD's frames is to be speech."""


def speech(samples: Samples) -> Samples:
    """By a fresh VAD, at a level that it hears well."""
    whole = samples[: len(samples) - len(samples) % FRAME] * np.float32(0.5 / max(peak(samples), 1e-5))
    return np.array(Vad().probabilities(whole) if len(whole) else [], np.float32)


def is_speech(probabilities: Samples) -> bool:
    """Amplified noise passes for speech now and then, but seldom for long."""
    return bool((probabilities >= SPEECH_ON).sum() * _FRAME_S >= _LEAST_SPEECH_S)


def _unskipped(window: Window, hear: Hear) -> Transcript:
    """Speech between two words is heard again alone, and marked if it still gives none."""
    heard = hear(window.samples)
    if not heard.words or heard.text.split() != [word.text for word in heard.words]:
        return heard  # Nothing says where its words are.
    words, end_s = list[Word](), len(window.samples) / SPEECH_RATE_HZ
    for word, following in pairwise([Word("", 0, -_SLACK_S), *heard.words, Word("", end_s + _SLACK_S, 0)]):
        words += [word] * bool(word.text)
        first, stop = (
            max(0, round(at_s / _FRAME_S)) for at_s in (word.end_s + _SLACK_S, following.start_s - _SLACK_S)
        )
        spoken = first + np.flatnonzero(window.speech[first:stop] >= SPEECH_ON)
        if is_speech(window.speech[first:stop]):
            first, stop = max(first - 2, spoken[0] - 8, 0), min(stop + 2, spoken[-1] + 8)
            start_s, again = float(first * _FRAME_S), hear(window.samples[first * FRAME : stop * FRAME])
            if again.confidence >= _GUESSED and not fillers.is_noise(again.text):
                words += (one.later(start_s) for one in again.words)
            elif len(spoken) * _FRAME_S >= _MARKED_S:
                words.append(Word(UNCLEAR, start_s, min(float(stop * _FRAME_S), end_s), 0))
    if len(words) == len(heard.words):
        return heard
    return segments.added(heard.with_words(words), timestamps=bool(heard.segments))


def _likeness(one: Samples, other: Samples, frames: NDArray[np.bool_]) -> float:
    """Of their spectrograms in those frames. Unlike the waves, these agree across a delay or an echo."""
    shapes = []
    for side in (one, other):
        cut = side[: len(side) - len(side) % FRAME].reshape(-1, FRAME)[frames]
        levels = np.log(np.abs(np.fft.rfft(cut * np.hanning(FRAME)))[:, 8:104] + 1e-6)
        shapes.append((levels - levels.mean(axis=0)).ravel())
    return float(np.corrcoef(*shapes)[0, 1])


def _talking_at_once(window: Window, sides: Sequence[Samples]) -> list[Window]:
    """A window for each channel that has speech of its own, if two of them have it at the same time."""
    talking = [Window(window.start_s, side, found) for side in sides if is_speech(found := speech(side))]
    own, overlaps = talking[:1], False
    for side in talking[1:]:
        shared = [(other, (side.speech >= SPEECH_ON) & (other.speech >= SPEECH_ON)) for other in own]
        likenesses = [
            _likeness(side.samples, other.samples, both)
            for other, both in shared
            if both.sum() * _FRAME_S >= _AT_ONCE_S
        ]
        if max(likenesses, default=0) < _ONE_SOURCE:
            own.append(side)
            overlaps |= bool(likenesses)
    return own if overlaps else []


def everything(window: Window, sides: Sequence[Samples], hear: Hear) -> list[Transcript]:
    """One transcript of the window, or one for each of its `sides` where they must be heard apart."""
    apart = [_unskipped(side, hear) for side in _talking_at_once(window, sides)]
    # In a room that echoes, two microphones can differ that much over one speaker.
    if not apart or any(
        difflib.SequenceMatcher(None, one, other, autojunk=False).ratio() > _ONE_SOURCE
        for one, other in pairwise(fillers.words(part.text) for part in apart)
    ):
        return [_unskipped(window, hear)]
    return [_in_sentences(part) for part in apart]


def _in_sentences(heard: Transcript) -> Transcript:
    """The speakers then take turns by the sentence, and not by the window."""
    if heard.segments:
        return heard
    spans = (
        Segment(one[0].start_s, one[-1].end_s, " ".join(word.text for word in one))
        for one in segments.sentences(heard.words)
    )
    return replace(heard, segments=tuple(spans))
