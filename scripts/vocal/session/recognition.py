"""The sound of the present utterance, and its way to words on other threads.

Sound stays in memory, and goes to no engine but the local screener until the turn machine claims it.
"""

import functools
import logging
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from vocal.audio.samples import Samples, count, join, silence
from vocal.audio.vad import FRAME
from vocal.errors import UnavailableError
from vocal.providers.base import LiveTranscription, Transcriber, Transcript
from vocal.session import dictation, rehearing
from vocal.vocabulary import Vocabulary, sentences

log = logging.getLogger(__name__)
PRE_ROLL_S = 0.5
_PRE_ROLL = count(PRE_ROLL_S) // FRAME
_LONG_PRE_ROLL = count(1.2) // FRAME
_LONGEST_GAP = count(0.8) // FRAME
"""Frames of a pause that reach the transcriber. More would only cost time and invite invention."""
_ONSET = count(0.16) // FRAME
"""Frames that are kept before the user's first loud one, where other talk comes right before it."""
_RECENT = count(4) // FRAME
_SCREENED = count(5) // FRAME
FINISH_LIMIT_S = 120.0


class Names(Protocol):
    @property
    def terms(self) -> Sequence[str]: ...

    def restore(self, text: str) -> str: ...


class Ears:
    """A transcriber with the names to expect. `names` is called off the audio thread, so it may block."""

    def __init__(self, transcriber: Transcriber, names: Callable[[], Names] | None = None) -> None:
        self.transcriber = transcriber
        self._names = names

    def terms(self) -> Sequence[str]:
        return self._names().terms if self._names else ()

    def _vocabulary(self) -> Vocabulary | None:
        names = self._names() if self._names else None
        return names if isinstance(names, Vocabulary) else None

    def begin(self, first_terms: Sequence[str]) -> LiveTranscription:
        words = self._vocabulary()
        transcriber = rehearing.with_names(self.transcriber, words) if words else self.transcriber
        return dictation.begin(transcriber, (*first_terms, *self.terms()))

    def candidates(self, text: str) -> dict[str, list[str]]:
        words = self._vocabulary()
        return words.open_doubts(text) if words else {}

    def restore(self, sentence: str) -> str:
        return self._names().restore(sentence) if self._names and sentence else sentence


class _Utterance:
    """Its transcription is touched by the worker alone."""

    def __init__(self, frames: list[Samples], ears: Ears, first_terms: Sequence[str]) -> None:
        self.frames = frames
        self.restore = functools.cache(ears.restore)
        self.candidates = ears.candidates
        self._begin = functools.partial(ears.begin, first_terms)
        self._transcription: LiveTranscription | None = None
        self._sent = 0

    def send(self, until: int) -> LiveTranscription:
        self._transcription = self._transcription or self._begin()
        frames, self._sent = self.frames[self._sent : until], max(until, self._sent)
        if frames:
            self._transcription.feed(join(frames))
        return self._transcription

    def restored(self, text: str) -> str:
        return "".join(map(self.restore, sentences(text)))

    def close(self) -> None:
        if self._transcription:
            self._transcription.close()


def _log_failure(job: "Future[object]") -> None:
    if not job.cancelled() and (error := job.exception()):
        log.debug("A step of recognition failed: %s", error)


class Recognition:
    def __init__(self, ears: Ears) -> None:
        self.ears = ears
        """Used from the next utterance on."""
        self._worker = ThreadPoolExecutor(1, "transcribe")
        self._side = ThreadPoolExecutor(1, "names")
        self._screening = ThreadPoolExecutor(1, "screen")
        self._gap: deque[Samples] = deque(maxlen=_LONG_PRE_ROLL)
        self._recent: deque[Samples] = deque(maxlen=_RECENT)
        self._left_out = 0
        self._frames: list[Samples] | None = None
        """Of the speech that is under way."""
        self._claimed: _Utterance | None = None
        self._last: _Utterance | None = None
        """The utterance that has ended and may yet be continued."""

    def close(self) -> None:
        self.dismiss()
        self.settle()
        for worker in (self._worker, self._side, self._screening):
            worker.shutdown(wait=False)

    def _later(self, worker: ThreadPoolExecutor, job: Callable[[], object]) -> None:
        worker.submit(job).add_done_callback(_log_failure)

    def start(self, *, masked: bool, since: int | None = None) -> None:
        """`masked` says that an echo canceller may have hidden the first sounds, so more is kept.

        `since` counts the samples from the start to now, where what came before it is someone else's.
        """
        if since is None:
            self._frames = list(self._gap)[-(_LONG_PRE_ROLL if masked else _PRE_ROLL) :]
        else:
            self._frames = list(self._recent)[-(since // FRAME + _ONSET * (1 + masked)) :]
        self._gap = deque(maxlen=_LONGEST_GAP)

    def keep(self, frame: Samples, *, paused: bool, is_others: bool = False) -> None:
        self._gap.append(frame)
        self._recent.append(frame)
        self._left_out = self._left_out + 1 if is_others else 0
        if self._left_out > _ONSET and len(self._gap) > _ONSET:
            self._gap[-1 - _ONSET] = silence(FRAME)
        if self._frames is None or paused:
            return
        self._frames += self._gap
        self._gap = deque(maxlen=_LONGEST_GAP)
        if self._claimed and len(self._frames) % 4 == 0:
            self._later(self._worker, functools.partial(self._claimed.send, len(self._frames)))

    def claim(self, *, continues: bool, first_terms: Sequence[str] = ()) -> None:
        assert self._frames is not None
        if continues and self._last:
            self._claimed, self._last = self._last, None
            self._claimed.frames += self._frames
            self._frames = self._claimed.frames
        else:
            self.settle()
            self._claimed = _Utterance(self._frames, self.ears, first_terms)

    def screen(self, screener: Transcriber, terms: Sequence[str]) -> "Future[Transcript]":
        """How speech that is not claimed opens."""
        samples = join((self._frames or [])[:_SCREENED])
        return self._screening.submit(lambda: screener.transcribe(samples, terms=terms))

    def guess(self) -> "Future[Transcript]":
        """The words of the claimed speech so far."""
        utterance = self._claimed
        assert utterance
        until = len(utterance.frames)
        return self._worker.submit(lambda: utterance.send(until).guess())

    def prepare(self, text: str) -> None:
        """Restore names at each pause, so that however long the turn, its end finds the work done."""
        if self._claimed:
            self._later(self._side, functools.partial(self._claimed.restored, text))

    @property
    def audio(self) -> Samples:
        """The utterance so far, with its long pauses shortened."""
        return join(self._frames) if self._frames else silence(0)

    def finish(self) -> str:
        utterance = self._claimed
        assert utterance
        until = len(utterance.frames)
        try:
            return self._worker.submit(lambda: utterance.send(until).finish()).result(FINISH_LIMIT_S)
        except TimeoutError:
            self._worker = ThreadPoolExecutor(1, "transcribe")  # The old one is stuck for good.
            raise UnavailableError(
                f"Recognition gave no answer in {FINISH_LIMIT_S:g} s.", "Run `vocal doctor`."
            ) from None

    def restored(self, text: str) -> str:
        assert self._claimed
        return self._side.submit(self._claimed.restored, text).result()

    def candidates(self, text: str) -> dict[str, list[str]]:
        assert self._claimed
        return self._claimed.candidates(text)

    def end(self) -> None:
        """Keep the utterance until `settle`, in case it is continued."""
        self._last, self._claimed = self._claimed, None
        self.dismiss()

    def dismiss(self) -> None:
        if self._claimed:
            self._later(self._worker, self._claimed.close)
        self._frames = self._claimed = None
        self._gap = deque(self._gap, _LONG_PRE_ROLL)

    def settle(self) -> None:
        if self._last:
            self._later(self._worker, self._last.close)
        self._last = None
