"""An utterance: its sound, what hears it, and what has been heard of it so far."""

import functools
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, silence
from vocal.audio.vad import FRAME
from vocal.hearing import changeover, dictation
from vocal.hearing.heard import Heard
from vocal.hearing.voice.matching import Matches, Matching, Voiceprints
from vocal.hearing.who import Speaker, who
from vocal.providers.base import IsStale, LiveTranscription, Transcriber, Transcript, never
from vocal.vocabulary import Vocabulary, sentences

_BREATH, _LEAST_PHRASE = count(0.12) // FRAME, count(1.2) // FRAME
"""Frames of a pause at which the speaker may change, and before it."""


class Names(Protocol):
    @property
    def terms(self) -> Sequence[str]: ...

    def restore(self, text: str) -> str: ...


@dataclass(frozen=True)
class Expected:
    """The words of a likely answer, in place of a repository's names."""

    terms: Sequence[str] = ()

    def restore(self, text: str) -> str:
        return text


@dataclass(frozen=True)
class Recognizer:
    transcriber: Transcriber
    names: Callable[[], Names] = Expected
    """Called on a worker, so it may block."""
    screener: Transcriber | None = None
    """A local engine for speech that may not be for the agent, if the transcriber is not one."""
    keeps_lost_audio: bool = True
    """Speech that could not be transcribed is saved for another try."""

    @property
    def local(self) -> Transcriber:
        return self.screener or self.transcriber

    def now(self) -> "Recognizer":
        """With the engines that an utterance which starts now keeps to its end. It returns at once."""
        screener = self.screener and changeover.now(self.screener)
        return replace(self, transcriber=changeover.now(self.transcriber), screener=screener)


@dataclass
class _Listening:
    words: LiveTranscription
    fed: int = 0


class Utterance:
    """The loop adds to its sound. Every other method is for the one worker."""

    def __init__(
        self, recognizer: Recognizer, name: str, matching: Matching | None, *, is_masked: bool
    ) -> None:
        self.recognizer, self._name, self._matching = recognizer, name, matching
        self.frames: list[Samples] = []
        self.prints = Voiceprints(is_masked)
        self._positions: list[int] = []
        """Where each frame ended, in the microphone's samples."""
        self._breaks = [0]
        """The frames at which its phrases begin."""
        self._engines: dict[int, _Listening] = {}
        self._restore = functools.cache(lambda sentence: self.recognizer.names().restore(sentence))

    def add(self, frames: Sequence[Samples], until: int) -> None:
        """Speech, with the pause before it, that ended at that position."""
        if len(frames) > _BREATH and len(self.frames) - self._breaks[-1] >= _LEAST_PHRASE:
            self._breaks.append(len(self.frames))
        self._positions += range(until - (len(frames) - 1) * FRAME, until + 1, FRAME)
        self.frames += frames

    def extend(self, rest: "Utterance") -> None:
        self._breaks += [len(self.frames) + at for at in rest._breaks]
        self._positions += rest._positions
        self.frames += rest.frames

    @property
    def _dictations(self) -> list[dictation.Dictation]:
        return [one.words for one in self._engines.values() if isinstance(one.words, dictation.Dictation)]

    def take_over(self, rest: "Utterance", first: int) -> None:
        """Keep what has been heard of `rest`, which extends it from that frame on, and close it."""
        for ours, theirs in zip(self._dictations, rest._dictations, strict=False):
            ours.expect(theirs, first * FRAME)
        rest.close()

    @property
    def waits_for_match(self) -> bool:
        """A remote engine gets sound only at a pause, once it is known not to be someone else's."""
        return bool(self.recognizer.screener and self._matching and self._matching.knows_voice)

    def send(self, engine: Transcriber, until: int, muted: Sequence[range] = ()) -> LiveTranscription:
        if id(engine) not in self._engines:
            words = dictation.begin(engine, self.recognizer.names().terms, self._name)
            self._engines[id(engine)] = _Listening(words)
        listening = self._engines[id(engine)]
        if new := range(listening.fed, until):
            quiet, listening.fed = silence(FRAME), until
            listening.words.feed(
                join(quiet if any(at in one for one in muted) else self.frames[at] for at in new)
            )
        return listening.words

    def mute(self, since: int, until: int) -> None:
        """Of the first `until` frames, those after that position have proved to be someone else's."""
        first = bisect_right(self._positions, since, hi=until)
        self.frames[first:until] = [silence(FRAME)] * (until - first)
        for words in self._dictations:
            words.mute_from(first * FRAME)

    def hear(
        self, until: int, take: Callable[[LiveTranscription], Transcript], *, is_for_agent: bool
    ) -> Heard:
        """The first `until` frames, as one value. A phrase of someone else's is left out by its words."""
        spans = [range(*ends) for ends in pairwise([*(at for at in self._breaks if at < until), until])]
        phrases = [self.frames[span.start : span.stop] for span in spans]
        matched = (
            self._matching.match(self.prints, phrases)
            if self._matching
            else lambda: Matches([None] * len(spans))
        )

        def heard_as(transcript: Transcript) -> Heard:
            matches = matched()
            kept = tuple(one for at, one in enumerate(matches.phrases) if at not in matches.intruders)
            if matches.intruders:
                starts_s = [span.start * FRAME / SPEECH_RATE_HZ for span in spans]
                transcript = transcript.with_words(
                    [
                        word
                        for word in transcript.words
                        if bisect_right(starts_s, (word.start_s + word.end_s) / 2) - 1
                        not in matches.intruders
                    ]
                )
            places = (
                (self._positions[spans[at][0]], self._positions[spans[at][-1]]) for at in matches.intruders
            )
            return Heard(transcript, matches.whole, kept, tuple(places))

        engine, muted = self.recognizer.transcriber if is_for_agent else self.recognizer.local, []
        if is_for_agent and self.waits_for_match:
            muted = [spans[at] for at in matched().intruders]
            engine = self.recognizer.local if who(heard_as(Transcript(""))) is Speaker.OTHER else engine
        return heard_as(take(self.send(engine, until, muted)))

    def preview(self, until: int, is_stale: IsStale = never) -> Transcript | None:
        """Such passes settle the start, so that a pause costs only the last few seconds."""
        return self.send(self.recognizer.transcriber, until).partial(is_stale)

    def spelt(self, text: str) -> str:
        """Each sentence once, so that however long the turn, its end finds the work done."""
        return "".join(self._restore(sentence) for sentence in sentences(text) if sentence)

    def doubts(self, spelt: str) -> dict[str, list[str]]:
        names = self.recognizer.names()
        return names.open_doubts(spelt) if isinstance(names, Vocabulary) else {}

    def close(self) -> None:
        for listening in self._engines.values():
            listening.words.close()
