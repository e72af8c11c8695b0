"""Finds speech that a transcript does not account for.

Whisper can skip a phrase, stop early or write its hints instead, all with full confidence. So its text
is laid against the audio, and no token may stand for more speech than a word takes to say.
"""

from dataclasses import dataclass

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, count
from vocal.audio.vad import FRAME, SPEECH_ON
from vocal.providers.whisper.window import Stretch

_FRAME_S = FRAME / SPEECH_RATE_HZ
_MOST_SPEECH_S = {1: 1.1, 2: 1.7, 4: 3.0}
"""The speech that so many tokens in a row can stand for."""
_BRIEF_S = 5.0
_LETTERS_PER_S = 13
_MOST_LETTERS_PER_S = 16
_UNEXPLAINED_S = 1.7
"""The silence around an utterance, and less than four words."""
_CUT_REACH_S = 0.8
_LEAST_PIECE_S = 0.7


@dataclass(frozen=True)
class Gap:
    start_s: float
    end_s: float
    excess_s: float
    """Speech beyond the most that its tokens can stand for."""
    tokens_before: int


def speech_s(stretch: Stretch) -> float:
    return float((stretch.speech >= SPEECH_ON).sum() * _FRAME_S)


def is_plainly_whole(stretch: Stretch, text: str) -> bool:
    """A brief utterance with this much text has no room for a lost phrase. Most turns stop here."""
    said_s = sum(map(str.isalnum, text)) / _LETTERS_PER_S
    return stretch.duration_s < min(_BRIEF_S, said_s + _UNEXPLAINED_S)


def is_crowded(stretch: Stretch, text: str) -> bool:
    """Whether this is more text than most people say in the time."""
    return sum(map(str.isalnum, text)) > _MOST_LETTERS_PER_S * speech_s(stretch)


def widest_gap(stretch: Stretch, language: str, text: str) -> Gap | None:
    spoken_s = np.concatenate([[0], np.cumsum(stretch.speech >= SPEECH_ON)]) * _FRAME_S
    if spoken_s[-1] <= _MOST_SPEECH_S[1]:
        return None
    if followed := text and stretch.follow(language, "", [text]):
        inner = np.array(followed[0].starts_s) / _FRAME_S
    else:
        # With no text, or a model that can't place it, only the amount of text can be judged.
        shares = np.linspace(0, spoken_s[-1], stretch.model.count_tokens(text) + 1, endpoint=False)
        inner = np.searchsorted(spoken_s, shares)
    edges = np.concatenate([[0], inner, [len(spoken_s)]]).astype(int).clip(max=len(spoken_s) - 1)
    excess_s, size, at = max(
        (held_s - most_s, size, at)
        for size, most_s in _MOST_SPEECH_S.items()
        for at, held_s in enumerate(spoken_s[edges[size:]] - spoken_s[edges[:-size]])
    )
    if excess_s <= 0:
        return None
    first, stop = int(edges[at]), int(edges[at + size])
    return Gap(first * _FRAME_S, stop * _FRAME_S, float(excess_s), at)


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
