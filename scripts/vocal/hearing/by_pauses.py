"""Transcribes an utterance as it is spoken, with an engine that does not time its words.

A guess covers only the audio that is not yet settled, so the last one costs the same however long the
turn. The audio up to a pause is settled once a later guess, which has heard what follows, agrees on
the words that it ends in. Those words are then shown to the engine, and their audio is dropped.
"""

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vocal.audio.samples import Samples, count, join, peak
from vocal.providers import longform
from vocal.providers.base import (
    IsStale,
    Resumer,
    Transcriber,
    Transcript,
    never,
    until_stale,
)
from vocal.text import fillers

_LEAST_SETTLED = count(1.5)
"""Less is not worth a cut."""
_LEAST_REST = count(1.2)
_AGREED_WORDS = 2
_SETTLE_SENTENCE = count(6)
_SETTLE_ANYWHERE = count(14)
_LONGEST = count(26)
_SENTENCE_END = re.compile(r"(?<!\.)[.!?。！？][\"”’)]?$")
_LONG_PAUSE = count(0.6)
_SURE = 0.7
_LEAST_NEW = count(0.5)
_SLOWEST_PARTIAL_S = 0.5
"""The user may stop at any time, and the guess must then wait for the partial that is under way."""


class _Pause(NamedTuple):
    at: int
    text: str
    """What was guessed there."""


def _agreed(earlier: str, later: list[str]) -> int | None:
    """How many of the `later` words stand for the `earlier` text, if its ending is found there just once."""
    said, again = ([fillers.words(word) for word in text] for text in (earlier.split(), later))
    ending = said[-_AGREED_WORDS:]
    near = range(max(len(said) - 2, _AGREED_WORDS), min(len(said) + 3, len(again)))
    found = [end for end in near if again[end - _AGREED_WORDS : end] == ending]
    return found[0] if len(found) == 1 else None


class ByPauses:
    def __init__(self, transcriber: Transcriber, terms: Sequence[str], name: str) -> None:
        self._transcriber = transcriber
        self._resumer = transcriber if isinstance(transcriber, Resumer) else None
        self._terms, self._name = terms, name
        self._settled = ""
        self._blocks: list[Samples] = []
        self._length = 0
        self._pauses: list[_Pause] = []
        self._open = Transcript("")
        """The words after the settled ones."""
        self._covered = 0
        """The samples that those stand for."""
        self._took_s = 0.0

    def feed(self, samples: Samples) -> None:
        self._blocks.append(samples)
        self._length += len(samples)
        if self._length > _LONGEST:
            self._settle_without_pause()

    def guess(self, is_stale: IsStale = never) -> Transcript:
        with until_stale(is_stale):
            self._catch_up()
        ends_sentence = _SENTENCE_END.search(self._open.text)
        if self._length >= (_SETTLE_SENTENCE if ends_sentence else _SETTLE_ANYWHERE):
            self._settle(self._length, self._open.text, "")
        elif self._resumer and self._length >= _LEAST_SETTLED:
            self._pauses.append(_Pause(self._length, self._open.text))
        return replace(self._open, text=self._text)

    def partial(self, is_stale: IsStale = never) -> Transcript | None:
        if not self._resumer or self._length - self._covered < _LEAST_NEW:
            return None
        if self._took_s > _SLOWEST_PARTIAL_S:
            return None
        with until_stale(is_stale):
            self._catch_up()
        return replace(self._open, text=self._text)

    def finish(self) -> Transcript:
        return self.guess()

    def close(self) -> None:
        self._blocks = []

    @property
    def _text(self) -> str:
        return f"{self._settled} {self._open.text}".strip()

    def _transcribe(self, samples: Samples) -> Transcript:
        if self._resumer and self._settled:
            heard = self._resumer.resume(samples, self._settled, terms=self._terms)
        else:
            heard = self._transcriber.transcribe(samples, terms=self._terms)
        return replace(heard, text="") if self._settled and fillers.is_noise(heard.text) else heard

    def _catch_up(self) -> None:
        while self._length > _LONGEST:
            self._settle_without_pause()
        if self._covered == self._length:
            return
        if self._opens_with_lone_word():
            self._settle(self._covered, self._open.text, "")
        started_s = time.monotonic()
        self._open, self._covered = self._transcribe(join(self._blocks)), self._length
        self._took_s = time.monotonic() - started_s
        said = self._open.text.split()
        for pause in reversed(self._pauses):
            if self._length - pause.at >= _LEAST_REST and (agreed := _agreed(pause.text, said)):
                self._settle(pause.at, " ".join(said[:agreed]), " ".join(said[agreed:]))
                break

    def _opens_with_lone_word(self) -> bool:
        """A clear word before a long pause stands alone. Heard with what follows, "No" becomes "Now"."""
        heard, at = self._open, self._covered
        if not self._resumer or self._settled or len(heard.text.split()) != 1 or fillers.is_noise(heard.text):
            return False
        samples = join(self._blocks)
        is_paused = self._length > at + _LONG_PAUSE and (
            peak(samples[at : at + _LONG_PAUSE]) < 0.1 * peak(samples[:at])
        )
        is_name = fillers.words(heard.text) == fillers.words(self._name)
        return is_paused and (is_name or heard.confidence >= _SURE)

    def _settle(self, cut: int, text: str, rest: str) -> None:
        self._settled = f"{self._settled} {text}".strip()
        self._open = replace(self._open, text=rest)
        self._blocks, self._length = [join(self._blocks)[cut:]], self._length - cut
        self._covered = max(0, self._covered - cut)
        self._pauses = []

    def _settle_without_pause(self) -> None:
        samples = join(self._blocks)
        cut = longform.quietest(samples[:_LONGEST])
        self._settle(cut, self._transcribe(samples[:cut]).text, "")
        self._covered = 0
