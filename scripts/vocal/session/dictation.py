"""Transcribes an utterance as it is spoken, with an engine that only takes whole recordings."""

from collections.abc import Sequence
from dataclasses import replace

from vocal.audio.samples import Samples, count, join
from vocal.providers import longform
from vocal.providers.base import LiveTranscriber, LiveTranscription, Transcriber, Transcript
from vocal.turn import pace

_SETTLE_SENTENCE = count(6)
_SETTLE_ANYWHERE = count(14)
_LONGEST = count(26)


class Dictation:
    """Each guess covers only what is not yet settled, so the last one costs the same however long the
    turn. Short stretches are transcribed again with what follows, since context makes Whisper right."""

    def __init__(self, transcriber: Transcriber, terms: Sequence[str]) -> None:
        self._transcriber = transcriber
        self._terms = terms
        self._settled: list[str] = []
        self._blocks: list[Samples] = []
        self._length = 0
        self._guess: str | None = ""
        self._latest = Transcript("")

    def feed(self, samples: Samples) -> None:
        self._blocks.append(samples)
        self._length += len(samples)
        self._guess = None
        if self._length > _LONGEST:
            self._settle_without_pause()

    def _settle_without_pause(self) -> None:
        samples = join(self._blocks)
        cut = longform.quietest(samples[:_LONGEST])
        self._settled.append(self._transcriber.transcribe(samples[:cut], terms=self._terms).text)
        self._blocks, self._length = [samples[cut:]], len(samples) - cut

    def guess(self) -> Transcript:
        while self._length > _LONGEST:
            self._settle_without_pause()
        if self._guess is None:
            self._latest = self._transcriber.transcribe(join(self._blocks), terms=self._terms)
            text = self._latest.text
            self._guess = "" if self._settled and pace.is_noise(text) else text
            whole = pace.ending(text) in (pace.Ending.HANDS_OVER, pace.Ending.STATEMENT)
            if self._length >= (_SETTLE_SENTENCE if whole else _SETTLE_ANYWHERE):
                self._settled.append(self._guess)
                self._blocks, self._length, self._guess = [], 0, ""
        return replace(self._latest, text=" ".join(filter(None, [*self._settled, self._guess])))

    def finish(self) -> str:
        return self.guess().text

    def close(self) -> None:
        self._blocks = []


def begin(transcriber: Transcriber, terms: Sequence[str]) -> LiveTranscription:
    return (
        transcriber.live(terms) if isinstance(transcriber, LiveTranscriber) else Dictation(transcriber, terms)
    )
