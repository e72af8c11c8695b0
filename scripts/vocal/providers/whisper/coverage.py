"""Finds speech that a transcript does not account for.

Whisper can skip a phrase, stop early or write its hints instead, all with full confidence. So its text
is laid against the audio, and no word may stand for more speech than it takes to say.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, count
from vocal.audio.vad import FRAME, SPEECH_ON
from vocal.providers.base import Word
from vocal.providers.whisper.window import Stretch

_FRAME_S = FRAME / SPEECH_RATE_HZ
_MOST_SPEECH_S = {1: 1.1, 2: 1.7, 4: 3.0}
"""The speech that so many short words in a row can stand for."""
_LETTERS_PER_WORD = 5
USUAL_WORD_S = 0.4
_MOST_LETTERS_PER_S = 16
_CUT_REACH_S = 0.8
_LEAST_PIECE_S = 0.7


@dataclass(frozen=True)
class Gap:
    start_s: float
    end_s: float
    excess_s: float
    """Speech beyond the most that its words can stand for."""


def speech_s(stretch: Stretch) -> float:
    return float((stretch.speech >= SPEECH_ON).sum() * _FRAME_S)


def is_crowded(stretch: Stretch, text: str, rate: float = 1.0) -> bool:
    """Whether this is more text than most people say in the time."""
    return sum(map(str.isalnum, text)) > rate * _MOST_LETTERS_PER_S * speech_s(stretch)


def widest_gap(stretch: Stretch, words: Sequence[Word]) -> Gap | None:
    spoken_s = np.concatenate([[0], np.cumsum(stretch.speech >= SPEECH_ON)]) * _FRAME_S
    # A long word counts as several, and so does a numeral, or a clause in a script that has no spaces.
    sizes = [sum(1 if one.isascii() and not one.isdigit() else 3 for one in word.text) for word in words]
    starts_s = [
        start_s
        for word, size in zip(words, sizes, strict=True)
        for start_s in np.linspace(word.start_s, word.end_s, max(1, round(size / _LETTERS_PER_WORD)), False)
    ]
    edges = np.array([0, *np.array(starts_s) / _FRAME_S, len(spoken_s)], int).clip(max=len(spoken_s) - 1)
    excess_s, size, at = max(
        (held_s - most_s, size, at)
        for size, most_s in _MOST_SPEECH_S.items()
        for at, held_s in enumerate(spoken_s[edges[size:]] - spoken_s[edges[:-size]])
    )
    if excess_s <= 0:
        return None
    first, stop = int(edges[at]), int(edges[at + size])
    return Gap(first * _FRAME_S, stop * _FRAME_S, float(excess_s))


def cut_beside(stretch: Stretch, gap: Gap) -> int:
    """The quietest sample near the gap's inner edge. Whisper seldom skips what a piece is made of."""
    last_s = stretch.duration_s - _LEAST_PIECE_S
    at_s = gap.start_s if gap.start_s > min(1.5, stretch.duration_s - gap.end_s) else gap.end_s
    if not _LEAST_PIECE_S < at_s < last_s:
        at_s = stretch.duration_s / 2
    first = count(max(at_s - _CUT_REACH_S, _LEAST_PIECE_S)) // FRAME
    stop = count(min(at_s + _CUT_REACH_S, last_s)) // FRAME
    power = np.square(stretch.samples[first * FRAME : stop * FRAME]).reshape(-1, FRAME).mean(axis=1)
    return (first + 2 + int(np.convolve(power, np.ones(5), "valid").argmin())) * FRAME + FRAME // 2
