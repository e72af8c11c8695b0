"""Times for the words of an engine that gives none."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Framer, Samples, count, peak
from vocal.providers.base import FOREIGN, IsStale, LiveTranscription, Transcript, Word, never

_STEP = count(0.02)
_STEP_S = _STEP / SPEECH_RATE_HZ
_SOUNDING = 0.08
"""Of the loudest step in the phrase."""
_WORD = re.compile(rf"{re.escape(FOREIGN)}\S*|\S+")


class Timed:
    """Each guess tells how many words came before a pause. Between pauses, they share the time with sound."""

    def __init__(self, listening: LiveTranscription) -> None:
        self._listening = listening
        self._framer = Framer(_STEP)
        self._levels: list[float] = []
        self._pauses = [(0, 0)]
        """The steps and the words before each."""

    def feed(self, samples: Samples) -> None:
        self._levels += map(peak, self._framer.feed(samples))
        self._listening.feed(samples)

    def guess(self, is_stale: IsStale = never) -> Transcript:
        heard = self._timed(self._listening.guess(is_stale))
        self._pauses = self._with_pause(len(heard.words))
        return heard

    def partial(self, is_stale: IsStale = never) -> Transcript | None:
        heard = self._listening.partial(is_stale)
        return heard and self._timed(heard)

    def finish(self) -> Transcript:
        return self._timed(self._listening.finish())

    def close(self) -> None:
        self._listening.close()

    def _with_pause(self, words: int) -> list[tuple[int, int]]:
        kept = [pause for pause in self._pauses[1:] if pause[0] < len(self._levels) and pause[1] <= words]
        return [(0, 0), *kept, (len(self._levels), words)]

    def _timed(self, heard: Transcript) -> Transcript:
        texts, words = _WORD.findall(heard.text), []
        for (start, first), (end, last) in pairwise(self._with_pause(len(texts))):
            levels = np.array(self._levels[start:end] or [0.0])
            sounding = start + np.flatnonzero(levels >= _SOUNDING * levels.max())
            edges = np.array([*accumulate((len(text) + 2 for text in texts[first:last]), initial=0)])
            steps = edges * len(sounding) // max(1, edges[-1])
            for text, (opens, closes) in zip(texts[first:last], pairwise(steps), strict=True):
                start_s = float(sounding[opens]) * _STEP_S
                end_s = float(sounding[closes - 1] + 1) * _STEP_S if closes > opens else start_s
                words.append(Word(text, round(start_s, 3), round(end_s, 3), heard.confidence))
        return replace(heard, text=" ".join(texts), segments=(), words=tuple(words))
