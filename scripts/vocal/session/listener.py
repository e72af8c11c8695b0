"""One utterance from a stream of samples: the VAD, the endpointer and a transcriber, wired together."""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from vocal.audio.samples import Framer, Samples, count, join, silence
from vocal.audio.vad import FRAME, Vad
from vocal.providers import registry
from vocal.providers.base import LiveTranscription, Transcriber, Transcript
from vocal.session import dictation
from vocal.settings import Settings
from vocal.turn import pace, phrases
from vocal.turn.endpoint import PAUSE, REMOTE_PAUSE, Dismissed, Ended, Endpointer, Event, Paused, Started

log = logging.getLogger(__name__)
PRE_ROLL_S = 0.5
_PRE_ROLL = count(PRE_ROLL_S) // FRAME
_LONG_PRE_ROLL = count(1.2) // FRAME
_LONGEST_GAP = count(0.8) // FRAME
"""Frames of a pause that reach the transcriber. More would only cost time and invite invention."""
Terms = Callable[[], Sequence[str]]
"""Called off the audio thread, so it may block."""


class _Utterance:
    """Everything said in one turn. Its transcription runs on the listener's worker alone."""

    def __init__(self, transcriber: Transcriber, terms: Terms) -> None:
        self.frames: list[Samples] = []
        self._begin: Callable[[], LiveTranscription] = lambda: dictation.begin(transcriber, terms())
        self._transcription: LiveTranscription | None = None
        self._sent = 0

    def send(self, until: int) -> LiveTranscription:
        self._transcription = self._transcription or self._begin()
        frames, self._sent = self.frames[self._sent : until], max(until, self._sent)
        if frames:
            self._transcription.feed(join(frames))
        return self._transcription

    def close(self) -> None:
        if self._transcription:
            self._transcription.close()


class Listener:
    """Feed it 16 kHz audio until it gives `Ended`, then call `finish`. `reset` starts the next turn.

    Live, transcripts come from a worker thread while audio keeps flowing. Otherwise `feed` waits for
    each one, so that a recording gives the same events at any speed.
    """

    def __init__(
        self, transcriber: Transcriber, settings: Settings, terms: Terms = tuple, *, live: bool
    ) -> None:
        remote = registry.provider("stt", settings).remote
        self.endpointer = Endpointer(settings, REMOTE_PAUSE if remote else PAUSE)
        self.terms = terms
        self.probability = 0.0
        """That the latest frame is speech."""
        self.masked = False
        """Set while an echo canceller may be hiding the start of speech, to keep more from before it."""
        self._transcriber = transcriber
        self._end_word = settings.end_word
        self._live = live
        self._vad = Vad()
        self._framer, self._clearer_framer = Framer(FRAME), Framer(FRAME)
        self._worker = ThreadPoolExecutor(1, "transcribe")
        self._unheard: deque[tuple[Samples, Samples]] = deque()
        self._gap: deque[Samples] = deque(maxlen=_LONG_PRE_ROLL)
        self._utterance: _Utterance | None = None
        self._paused = False
        self._guess: tuple[int, Future[Transcript]] | None = None

    def __enter__(self) -> "Listener":
        return self

    def __exit__(self, *_: object) -> None:
        self.reset()
        self._worker.shutdown(wait=False)

    def reset(self) -> None:
        """Drop the utterance. Positions keep counting, and audio fed after `Ended` is kept."""
        self._drop_guess()
        if self._utterance:
            self._worker.submit(self._utterance.close)
        self._utterance, self._paused = None, False
        self._gap = deque(self._gap, _LONG_PRE_ROLL)
        self.endpointer.reset()

    def feed(self, samples: Samples, clearer: Samples | None = None) -> list[Event]:
        """What happened in these samples, up to and including any `Ended`.

        `clearer` is another version of the same samples, to transcribe in their place.
        """
        kept = self._clearer_framer.feed(samples if clearer is None else clearer)
        self._unheard.extend(zip(self._framer.feed(samples), kept, strict=True))
        events: list[Event] = []
        while not (events and isinstance(events[-1], Ended)):
            if self._guess and (self._guess[1].done() or not self._live):
                events += self._take_guess()
            elif self._unheard:
                events += self._advance(*self._unheard.popleft())
            else:
                break
        return events

    def _advance(self, frame: Samples, kept: Samples) -> list[Event]:
        (self.probability,) = self._vad.probabilities(frame)
        events = self.endpointer.feed(self.probability)
        if any(isinstance(event, Started) for event in events):
            self._utterance = _Utterance(self._transcriber, self.terms)
            self._gap = deque(self._gap, _LONG_PRE_ROLL if self.masked else _PRE_ROLL)
        elif self._paused and self.endpointer.speech_end == self.endpointer.position:
            self._paused = False
            self._drop_guess()
        self._gap.append(kept)
        if self._utterance and not self._paused:
            self._utterance.frames += self._gap
            self._gap = deque(maxlen=_LONGEST_GAP)
            utterance, until = self._utterance, len(self._utterance.frames)
            if any(isinstance(event, Paused) for event in events):
                self._paused = True
                guess = self._worker.submit(lambda: utterance.send(until).guess())
                self._guess = (self.endpointer.speech_end, guess)
            elif until % 4 == 0:
                self._worker.submit(utterance.send, until)
        return events

    def _drop_guess(self) -> None:
        if self._guess:
            self._guess[1].cancel()
        self._guess = None

    def _take_guess(self) -> list[Event]:
        assert self._guess
        (paused_at, guess), self._guess = self._guess, None
        # The user may well go on, so a failure must not end the turn. `finish` tries again.
        if error := guess.exception():
            log.debug("Transcription at a pause failed: %s", error)
        events = self.endpointer.hear(paused_at, None if error else guess.result())
        if any(isinstance(event, Dismissed) for event in events):
            self.reset()
        return events

    @property
    def audio(self) -> Samples:
        """The utterance so far, with its long pauses shortened."""
        return join(self._utterance.frames) if self._utterance else silence(0)

    def finish(self) -> str:
        """The words of the utterance, whether or not it has ended. Empty if there were none."""
        if not (utterance := self._utterance):
            return ""
        text = self._worker.submit(lambda: utterance.send(len(utterance.frames)).finish()).result()
        if self._end_word and (before := phrases.before_end_word(text, self._end_word)) is not None:
            return before
        return "" if pace.is_noise(text) else text
