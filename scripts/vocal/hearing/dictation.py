"""Hears an utterance once, as it is spoken, into timed words.

Each pass settles the words that it has heard with enough sound on both sides. The next takes up after them,
so the pass at a pause covers only the last few seconds, however long the turn.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product, takewhile
from typing import NamedTuple

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, silence
from vocal.hearing.by_pauses import ByPauses
from vocal.hearing.timing import Timed
from vocal.providers.base import (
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
from vocal.providers.parakeet.clips import room_tone
from vocal.text import fillers


class _Window(NamedTuple):
    length_s: float
    behind_s: float
    """The first part of it, which is only there to help with the rest."""


_AHEAD_S = 1.0
"""No word is settled until this much has been heard after it."""
_GUESS, _PARTIAL = _Window(3.2, 1.0), _Window(5.5, 2.2)
"""Nobody waits for a pass in mid-speech, so it hears more. So does the one that joins a continuation to its
start, as a short one could begin just before the join and garble words that the agent already has."""
_SURE, _GUESSED = 0.7, 0.3
_LONGEST = count(24)
_LEAST_NEW = count(0.5)
_AFTER = count(0.24)
"""A guess is made as a pause begins. Without some of the pause, the model takes the sentence to go on."""
_WORDS_BEFORE = 8
_PAUSE_S = 0.15
_SURER, _DRIFT_S = 0.2, 0.3
"""A difference in confidence that is no close call, and how far two passes may differ on a word's time."""
_FOR_VOCAL = ("it's me", "vocal mode", "unmute", "I see", "got it")
"""What is said to vocal itself, in too few words for the model to lean on."""


def _seconds(samples: int) -> float:
    return samples / SPEECH_RATE_HZ


def _is_same(one: Word, other: Word) -> bool:
    return abs(one.start_s - other.start_s) < _DRIFT_S and fillers.words(one.text) == fillers.words(
        other.text
    )


def _surer(earlier: Transcript, later: list[Word], seam: int) -> list[Word]:
    """The later pass knows what follows, but it may begin in mid-phrase and garble what was clear before.

    Up to the last word that they agree on, the earlier pass stands if it was much the surer. Where the
    later one stops at that word, it has skipped the clear ones that came after. The earlier words from
    `seam` on were heard by themselves, so agreement on them does not vouch for those before.
    """
    shared = [
        (at, -abs(one.start_s - other.start_s), to)
        for (at, one), (to, other) in product(enumerate(earlier.words), enumerate(later))
        if _is_same(one, other)
    ]
    if not shared:
        return later
    at, _, to = max(shared)
    skipped = list(takewhile(lambda word: word.confidence >= _SURE, earlier.words[at + 1 :]))
    if skipped and to == len(later) - 1:
        later = _in_order(later[:to], [earlier.words[at], *skipped])
    while at > seam and to and _is_same(earlier.words[at - 1], later[to - 1]):
        at, to = at - 1, to - 1
    kept, rivals = earlier.with_words(earlier.words[:at]), earlier.with_words(later[:to])
    is_surer = kept.words and kept.confidence - rivals.confidence > _SURER
    return _in_order(kept.words, later[to:]) if is_surer else later


def _in_order(first: Sequence[Word], then: Sequence[Word]) -> list[Word]:
    """The words of two passes, whose times may overlap."""
    until_s = then[0].start_s
    return [*(replace(w, start_s=min(w.start_s, until_s), end_s=min(w.end_s, until_s)) for w in first), *then]


class Dictation:
    def __init__(self, engine: Follower, terms: Sequence[str], name: str) -> None:
        self._engine, self._terms, self._name = engine, terms, name
        self._blocks: list[Samples] = []
        self._dropped = self._fed = self._covered = 0
        """The samples that are no longer kept, those fed, and those that the words stand for."""
        self._paused_at = 0
        self._settled: list[Word] = []
        self._from_s = 0.0
        """Where the sound of the words that are not settled begins."""
        self._open = Transcript("")
        self._foreheard: list[Word] = []
        """The words of sound that no pass has covered yet, as they were heard by themselves."""

    def feed(self, samples: Samples) -> None:
        self._blocks.append(samples)
        self._fed += len(samples)

    def expect(self, rest: "Dictation", start: int) -> None:
        """From that sample on comes the sound that `rest` has heard."""
        self._foreheard = [word.later(_seconds(start)) for word in (*rest._settled, *rest._open.words)]

    def mute_from(self, start: int) -> None:
        """Take back what was fed from that sample on. The words that are not settled are heard again."""
        if self._dropped <= start < self._fed:
            self._blocks = [join(self._blocks)[: start - self._dropped], silence(self._fed - start)]
            self._covered = min(self._covered, start)
            self._open = self._open.with_words([w for w in self._open.words if count(w.start_s) < start])
            self._foreheard = [word for word in self._foreheard if count(word.start_s) < start]

    def guess(self, is_stale: IsStale = never) -> Transcript:
        heard = self._caught_up(is_stale, _PARTIAL if self._foreheard else _GUESS, is_paused=True)
        self._paused_at = self._covered
        return heard

    def partial(self, is_stale: IsStale = never) -> Transcript | None:
        return self._caught_up(is_stale, _PARTIAL) if self._fed - self._covered >= _LEAST_NEW else None

    def finish(self) -> Transcript:
        return self.guess()

    def close(self) -> None:
        self._blocks = []

    def _caught_up(self, is_stale: IsStale, window: _Window, *, is_paused: bool = False) -> Transcript:
        with until_stale(is_stale):
            while self._covered < self._fed:
                end = min(self._fed, self._covered + _LONGEST)
                self._hear(self._settle(_seconds(end), window), end, is_paused=is_paused and end == self._fed)
        return self._open.with_words([*self._settled, *self._open.words])

    def _settle(self, end_s: float, window: _Window) -> int:
        """Settle the words that a pass to `end_s` would hear worse than before. Gives its first sample."""
        if end_s < window.length_s + _AHEAD_S / 2:
            return self._dropped
        until_s = min(_seconds(self._covered) - _AHEAD_S, end_s - window.length_s + window.behind_s)
        # The last word stays open, as what follows decides its mark.
        self._keep(sum(word.end_s <= until_s for word in self._open.words[:-1]))
        if until_s - max([self._from_s, *(word.end_s for word in self._open.words)]) > window.length_s:
            self._keep(len(self._open.words))
            self._from_s = until_s - _AHEAD_S
        if (unused := count(self._from_s - _PARTIAL.length_s) - self._dropped) > 0:
            self._blocks, self._dropped = [join(self._blocks)[unused:]], self._dropped + unused
        start_s = min(self._from_s - window.behind_s, end_s - window.length_s)
        for word in self._settled[-2 * _WORDS_BEFORE :]:
            if word.start_s < start_s < word.end_s:
                start_s = min(word.start_s, word.end_s, key=lambda edge_s: abs(edge_s - start_s))
        return max(self._dropped, count(start_s))

    def _keep(self, words: int) -> None:
        if words:
            self._settled += self._open.words[:words]
            self._open = self._open.with_words(self._open.words[words:])
            self._from_s = self._settled[-1].end_s

    def _hear(self, start: int, end: int, *, is_paused: bool) -> None:
        self._blocks = [join(self._blocks)]
        sound = self._blocks[0][start - self._dropped : end - self._dropped]
        follow = partial(
            self._engine.follow,
            before=" ".join(word.text for word in self._settled[-_WORDS_BEFORE:]),
            from_s=max(0, self._from_s - _seconds(start)),
            terms=self._terms,
            name=self._name,
        )
        known = self._open.with_words([*self._open.words, *self._foreheard])
        is_padded = is_paused and len(sound) > _AFTER
        heard = follow(join([sound, room_tone(sound, _AFTER)]) if is_padded else sound)
        is_guess = heard.last_word_confidence < _GUESSED or len(heard.words) < len(known.words)
        if is_padded and len(heard.words) > 1 and is_guess:
            # The added pause may have become a word, or cost one. It never becomes a whole phrase.
            heard = again if len((again := follow(sound)).words) >= len(heard.words) // 2 else heard
        words = [word.later(_seconds(start)) for word in heard.words if count(word.start_s) < len(sound)]
        # The engine may find that a word began a little before the last settled one seemed to end.
        words = [
            replace(word, start_s=self._within(word.start_s, end), end_s=self._within(word.end_s, end))
            for word in words
        ]
        opening, rest = self._opening(_surer(known, words, len(self._open.words)))
        self._open, self._covered, self._foreheard = heard.with_words([*opening, *rest]), end, []
        if rest:
            self._keep(len(opening))

    def _within(self, at_s: float, end: int) -> float:
        return min(max(at_s, self._from_s), _seconds(end))

    def _opening(self, words: list[Word]) -> tuple[Sequence[Word], list[Word]]:
        """What was heard before the first pause, where it must stand, and the `words` after it.

        Heard with what follows, a lone word may be skipped, and "No" may become "Now".
        """
        earlier, paused_s = self._open.words, _seconds(self._covered) + _PAUSE_S
        rivals = [word for word in words if word.start_s < paused_s]
        is_first_pause = earlier and not self._settled and self._paused_at == self._covered
        if not is_first_pause or any(word.end_s > paused_s for word in rivals):
            return [], words
        said, rest = fillers.words(self._open.text), words[len(rivals) :]
        if said in (["no"], ["stop"], fillers.words(self._name)) and len(rivals) <= len(earlier):
            is_same = fillers.words(" ".join(word.text for word in rivals)) == said
            return rivals if is_same else earlier, rest
        return (earlier, rest) if not rivals and self._open.confidence >= _SURE else ([], words)


def begin(transcriber: Transcriber, terms: Sequence[str], name: str = "") -> LiveTranscription:
    """Its transcripts have `words`, timed from the first sample fed. `name` is expected above all."""
    if isinstance(transcriber, Follower):
        return Dictation(transcriber, (*terms, *_FOR_VOCAL) if name else terms, name)
    terms = (name, *terms) if name else terms
    if isinstance(transcriber, LiveTranscriber):
        return Timed(transcriber.live(terms))
    return Timed(ByPauses(transcriber, terms, name))
