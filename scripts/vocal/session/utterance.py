"""An utterance for the agent: its sound, what hears it, and its words so far."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Protocol

from vocal.audio.samples import Samples, join
from vocal.hearing import dictation, rehearing
from vocal.providers.base import IsStale, LiveTranscription, Transcriber, Transcript
from vocal.session import notes, rescue
from vocal.turn import address, pace, phrases
from vocal.turn import events as e
from vocal.turn.result import failure_of
from vocal.vocabulary import Vocabulary, sentences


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


@dataclass(frozen=True)
class Opening:
    """The name, a "no" or a "stop", heard clearly before a pause. The rest depends on it for its meaning."""

    frames: int
    text: str
    name: str

    def is_lost_in(self, later: str) -> bool:
        """Heard with what follows, the name is often skipped, and "No" becomes "Now"."""
        if phrases.is_only_name(self.text, self.name):
            return address.after_name(later, self.name) is None
        return pace.words(later)[:1] != pace.words(self.text)


def phrases_of(frames: list[Samples], breaks: Sequence[int]) -> list[list[Samples]]:
    return [
        frames[start:end] for start, end in pairwise([*breaks, len(frames)]) if start < min(end, len(frames))
    ]


class Utterance:
    """Its methods are for the worker alone."""

    def __init__(self, frames: list[Samples], recognizer: Recognizer, first_terms: Sequence[str]) -> None:
        self.frames, self.recognizer, self._first_terms = frames, recognizer, first_terms
        self._restore = functools.cache(lambda sentence: recognizer.names().restore(sentence))
        self._transcription: LiveTranscription | None = None
        self._sent = 0
        self.breaks = [0]
        """The frames at which its phrases begin."""
        self.rewordings: dict[str, str] = {}
        """Transcripts that a phrase fits better."""
        self.openings: list[Opening] = []
        """The first of them counts."""
        self._before = ""
        """The opening, once it has been set apart from what the engine hears."""

    def without(self, phrases: Sequence[int]) -> "Utterance":
        kept = Utterance([], self.recognizer, self._first_terms)
        parts = [part for at, part in enumerate(phrases_of(self.frames, self.breaks)) if at not in phrases]
        kept.frames += [frame for part in parts for frame in part]
        kept.breaks = list(accumulate(map(len, parts[:-1]), initial=0))
        return kept

    def send(self, until: int) -> LiveTranscription:
        if not self._transcription:
            names, transcriber = self.recognizer.names(), self.recognizer.transcriber
            if isinstance(names, Vocabulary):
                transcriber = rehearing.with_names(transcriber, names)
            self._transcription = dictation.begin(transcriber, (*self._first_terms, *names.terms))
        frames, self._sent = self.frames[self._sent : until], max(until, self._sent)
        if frames:
            self._transcription.feed(join(frames))
        return self._transcription

    def guess(self, until: int, is_stale: IsStale) -> Transcript:
        self.rewordings = {}
        heard, opening = self.send(until).guess(is_stale), next(iter(self.openings), None)
        if opening and not self._before and until > opening.frames and opening.is_lost_in(heard.text):
            self.close()
            self._transcription, self._sent, self._before = None, opening.frames, opening.text
            heard = self.send(until).guess(is_stale)
        return replace(heard, text=self._whole(heard.text))

    def partial(self, until: int, is_stale: IsStale) -> str | None:
        heard = self.send(until).partial(is_stale)
        return heard.text and self._whole(heard.text) if heard else None

    def _whole(self, text: str) -> str:
        return f"{self._before} {'' if pace.is_noise(text) else text}".strip() if self._before else text

    def restored(self, text: str) -> str:
        """Each sentence once, so that however long the turn, its end finds the work done."""
        return "".join(self._restore(sentence) for sentence in sentences(text) if sentence)

    def finish(self, until: int, end_word: str | None) -> e.Finished:
        text = self._whole(self.send(until).finish().text)
        text = self.rewordings.get(text, text)
        if end_word and (before := phrases.before_end_word(text, end_word)) is not None:
            text = before
        elif pace.is_noise(text):
            text = ""
        restored, names = self.restored(text), self.recognizer.names()
        doubts = names.open_doubts(restored) if isinstance(names, Vocabulary) else {}
        return e.Finished(text, restored, tuple(notes.on_hearing(text, doubts)))

    def lost(self, error: BaseException) -> e.Finished:
        keeps = self.recognizer.keeps_lost_audio
        return e.Finished(
            failure=failure_of(rescue.keep(join(self.frames), error) if keeps else rescue.named(error))
        )

    def close(self) -> None:
        if self._transcription:
            self._transcription.close()
