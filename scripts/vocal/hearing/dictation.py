"""Hears an utterance once, as it is spoken, into timed words.

Each pass settles the words that it has heard with enough sound on both sides. The next takes up after them,
so the pass at a pause covers only the last few seconds, however long the turn.
"""

from collections.abc import Sequence

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join
from vocal.hearing.by_pauses import ByPauses
from vocal.hearing.timing import Timed
from vocal.providers.base import (
    UNCLEAR,
    Follower,
    IsStale,
    LiveTranscriber,
    LiveTranscription,
    Transcriber,
    Transcript,
    Word,
    never,
    until_stale,
)
from vocal.text import fillers

_AHEAD_S = 1.0
"""A word is settled once this much has been heard after it."""
_AHEAD_OF_DOUBT_S = 2.0
_SURE = 0.7
_BEHIND_S = 1.0
_WINDOW_S, _PARTIAL_WINDOW_S = 3.2, 5.0
"""A pass that has less to hear fills up with the sound before. Nobody waits for one in mid-speech."""
_LONGEST = count(24)
_LEAST_NEW = count(0.5)
_WORDS_BEFORE = 8
_PAUSE_S = 0.15
_OPENINGS = ("no", "stop")


def _seconds(samples: int) -> float:
    return samples / SPEECH_RATE_HZ


class Dictation:
    def __init__(self, engine: Follower, terms: Sequence[str], name: str) -> None:
        self._engine, self._terms, self._name = engine, terms, name
        self._blocks: list[Samples] = []
        self._dropped = self._fed = self._covered = 0
        """The samples that are no longer kept, those fed, and those that the words stand for."""
        self._settled: list[Word] = []
        self._from_s = 0.0
        """Where the sound of the words that are not settled begins."""
        self._open = Transcript("")

    def feed(self, samples: Samples) -> None:
        self._blocks.append(samples)
        self._fed += len(samples)

    def guess(self, is_stale: IsStale = never) -> Transcript:
        return self._caught_up(is_stale, _WINDOW_S)

    def partial(self, is_stale: IsStale = never) -> Transcript | None:
        return (
            self._caught_up(is_stale, _PARTIAL_WINDOW_S) if self._fed - self._covered >= _LEAST_NEW else None
        )

    def finish(self) -> Transcript:
        return self.guess()

    def close(self) -> None:
        self._blocks = []

    def _caught_up(self, is_stale: IsStale, window_s: float) -> Transcript:
        with until_stale(is_stale):
            while self._covered < self._fed:
                self._hear(min(self._fed, count(self._from_s) + _LONGEST), window_s)
                self._settle()
        return self._open.with_words([*self._settled, *self._open.words])

    def _hear(self, end: int, window_s: float) -> None:
        start = max(self._dropped, min(count(self._from_s - _BEHIND_S), end - count(window_s)))
        if start < count(_BEHIND_S / 2):
            start = self._dropped
        self._blocks = [join(self._blocks)]
        heard = self._engine.follow(
            self._blocks[0][start - self._dropped : end - self._dropped],
            before=" ".join(word.text for word in self._settled[-_WORDS_BEFORE:]),
            from_s=self._from_s - _seconds(start),
            terms=self._terms,
            name=self._name,
        )
        words = self._keeping_earlier([word.later(_seconds(start)) for word in heard.words])
        self._open, self._covered = heard.with_words(words), end

    def _keeping_earlier(self, words: list[Word]) -> list[Word]:
        """Heard with what follows, a word before a pause may be skipped, and "No" may become "Now"."""
        earlier, paused_s = list(self._open.words), _seconds(self._covered)
        rivals = [word for word in words if word.start_s < paused_s + _PAUSE_S]
        if not earlier or UNCLEAR in self._open.text:
            return words
        said = fillers.words(self._open.text)
        is_opening = not self._settled and " ".join(said) in (*_OPENINGS, *fillers.words(self._name)[:1])
        if is_opening and len(rivals) <= 1 and all(word.end_s < paused_s + _PAUSE_S for word in rivals):
            is_lost = fillers.words(" ".join(word.text for word in rivals)) != said
        else:
            is_lost = not rivals and self._open.confidence >= _SURE
        return [*earlier, *words[len(rivals) :]] if is_lost else words

    def _settle(self) -> None:
        words, heard_s = self._open.words, _seconds(self._covered)
        ripe = 0
        # The last word stays open, as what follows decides its mark.
        while ripe < len(words) - 1 and heard_s - words[ripe].end_s >= (
            _AHEAD_S if words[ripe].confidence >= _SURE else _AHEAD_OF_DOUBT_S
        ):
            ripe += 1
        if ripe:
            self._from_s = words[ripe - 1].end_s
        if heard_s - (words[-1].end_s if words else self._from_s) > _WINDOW_S:
            ripe, self._from_s = len(words), heard_s - _AHEAD_OF_DOUBT_S
        self._settled += words[:ripe]
        self._open = self._open.with_words(words[ripe:])
        if (unused := count(self._from_s - _PARTIAL_WINDOW_S) - self._dropped) > 0:
            self._blocks, self._dropped = [join(self._blocks)[unused:]], self._dropped + unused


def begin(transcriber: Transcriber, terms: Sequence[str], name: str = "") -> LiveTranscription:
    """Its transcripts have `words`, timed from the first sample fed. `name` is expected above all."""
    if isinstance(transcriber, Follower):
        return Dictation(transcriber, terms, name)
    terms = (name, *terms) if name else terms
    if isinstance(transcriber, LiveTranscriber):
        return Timed(transcriber.live(terms))
    return Timed(ByPauses(transcriber, terms, name))
