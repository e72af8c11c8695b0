"""Carries out the core's commands about hearing, on one worker thread.

Sound stays in memory, and goes to no engine but the local one until the core claims it.
"""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from itertools import islice, takewhile

from vocal import system
from vocal.audio.frame import Frame
from vocal.audio.samples import Samples, count, join, peak, silence
from vocal.audio.vad import FRAME, SPEECH_OFF
from vocal.errors import UnavailableError, VocalError
from vocal.hearing.utterance import Recognizer, Utterance
from vocal.hearing.voice.matching import Matching, Voiceprints
from vocal.providers.base import LiveTranscription, Transcript
from vocal.session import notes, rescue
from vocal.session.ledger import Ledger
from vocal.session.sound import Sound
from vocal.text import fillers
from vocal.turn import address, meaning, missed, phrases
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn.result import Failure, failure_of

log = logging.getLogger(__name__)
PRE_ROLL_S = 0.5
_PRE_ROLL = count(PRE_ROLL_S) // FRAME
_LONG_PRE_ROLL = count(1.2) // FRAME
_SOUND_SHARE = 0.05
_LONGEST_GAP = count(0.8) // FRAME
"""Frames of a pause that reach the transcriber. More would only cost time and invite invention."""
_ONSET = count(0.16) // FRAME
"""Frames that are kept before the user's first loud one, where other talk comes right before it."""
_PREVIEW_EVERY = count(1.2) // FRAME
_LAST_PAUSE = count(3) // FRAME
_LIMIT_CHECKS = 480
"""Four minutes of this process's own time, after which a worker is taken to be stuck for good."""


def _from_first_sound(frames: list[Samples]) -> list[Samples]:
    """An echo canceller may have hidden speech from the detector. Mere silence makes short words misheard."""
    peaks = list(map(peak, frames))
    least = _SOUND_SHARE * max(peaks, default=0)
    first = next((at for at, one in enumerate(peaks) if one >= least), 0)
    return frames[max(0, min(first - _ONSET, len(frames) - _PRE_ROLL)) :]


def _worker() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, "hear")


def _final_words(utterance: Utterance, until: int, end_word: str | None = None) -> e.Finished:
    heard = utterance.hear(until, lambda words: words.finish(), is_for_agent=True)
    text = heard.text
    if end_word and (before := phrases.before_end_word(text, end_word)) is not None:
        text = before
    elif fillers.is_noise(text):
        text = ""
    spelt = utterance.spelt(text)
    return e.Finished(text, spelt, tuple(notes.on_hearing(text, utterance.doubts(spelt))), heard=heard)


class Ear:
    def __init__(
        self, post: Callable[[e.Event], None], recognizer: Recognizer, sound: Sound, matching: Matching | None
    ) -> None:
        self._post, self._recognizer, self._sound, self._matching = post, recognizer, sound, matching
        self._name, self._worker = "", _worker()
        self.ledger = Ledger(self._words_of)
        self._unjudged: deque[tuple[Samples, Frame]] = deque()
        self._gap = deque([silence(FRAME)] * _ONSET, _LONG_PRE_ROLL)
        """It starts with a little silence, since a word at the very edge of a recording is misheard."""
        self._recent: deque[Samples] = deque(maxlen=count(missed.KEPT_S) // FRAME)
        self._position = self._left_out = self._asked_at = self._checks = 0
        self._is_masked = self._is_claimed = False
        self._speech: Utterance | None = None
        self._last: Utterance | None = None
        """The utterance that has ended and may yet be continued."""
        self._prints = Voiceprints()
        """Of the speech that was last asked about."""
        self._wanted: object = None
        """Stands for the one guess or preview that is not stale."""
        self._awaited: tuple[Future[e.Event], Callable[[BaseException], e.Event]] | None = None
        self._ending: Utterance | None = None

    def close(self) -> None:
        self.obey(c.Dismissed())
        self.obey(c.Settled())
        self._worker.shutdown(wait=False)

    def use(self, recognizer: Recognizer, name: str) -> None:
        """From the next utterance that is claimed."""
        self._recognizer, self._name = recognizer, name

    def add(self, samples: Samples, frame: Frame) -> None:
        self._unjudged.append((samples, frame))

    @property
    def audio(self) -> Samples:
        """The utterance so far, with its long pauses shortened."""
        return join(self._speech.frames if self._speech else [])

    def rescue(self) -> Failure:
        """Save the speech for the agent that is under way, with what the core has not caught up with."""
        frames, quiet = list(self._ending.frames if self._ending else []), 0

        def goes_on(entry: tuple[Samples, Frame]) -> bool:
            nonlocal quiet
            quiet = quiet + 1 if entry[1].probability < SPEECH_OFF else 0
            return quiet < _LAST_PAUSE

        if self._speech and self._is_claimed:
            frames = [
                *self._speech.frames,
                *self._gap,
                *(one for one, _ in takewhile(goes_on, self._unjudged)),
            ]
        elif self._speech and self._last:
            frames = self._speech.frames
        ended = VocalError("The session ended before your last words were recognised.", "Nothing was sent.")
        return failure_of(rescue.keep(join(frames), ended))

    def obey(self, command: c.Command) -> None:
        match command:
            case c.Keep():
                self._keep(command)
            case c.Started(at, follows_others):
                self._start(at if follows_others else None)
            case c.Claimed(continues):
                self._claim(continues=continues)
            case c.Transcribe() if self._speech:
                self._transcribe(self._speech, command)
            case c.OthersFrom(at) if self._speech:
                self._worker.submit(self._speech.mute, at, len(self._speech.frames))
            case c.Remember(as_whose) if self._matching:
                self._matching.remember(self._prints, as_whose)
            case c.LeftOut() if command.reason.is_listed:
                self.ledger.left_out(command, lambda start, end: self._since(start - _ONSET * FRAME, end))
            case c.Said(turn, fate) if turn.text:
                self.ledger.said(turn, fate)
            case c.Recall(starts):
                self._recall(starts)
            case c.Withdrawn():
                self._wanted = self._awaited = None
            case c.WordsSoFar(text, True) if self._speech:
                self._worker.submit(self._speech.spelt, text)
            case c.Ended() if utterance := self._speech:
                self._finish(utterance, command.end_word)
                self._last, self._speech = utterance, None
                self.obey(c.Dismissed())
            case c.Dismissed():
                if self._speech:
                    self._worker.submit(self._speech.close)
                self._speech, self._wanted, self._is_claimed = None, None, False
                self._gap = deque(self._gap, _LONG_PRE_ROLL)
            case c.Settled() if self._last:
                self._worker.submit(self._last.close)
                self._worker.submit(system.here.trim_heap)
                self._last = None
            case c.SetMicrophone(False):
                self._recent.clear()

    def _since(self, start: int, end: int) -> list[Samples]:
        """With the few frames after `end` in which a last word fades."""
        frames = list(islice(reversed(self._recent), (self._position - start) // FRAME))[::-1]
        return frames[: len(frames) - max(0, (self._position - end) // FRAME - _ONSET)]

    def _utterance(self, recognizer: Recognizer, matching: Matching | None) -> Utterance:
        return Utterance(recognizer.now(), address.proper(self._name), matching, is_masked=self._is_masked)

    def _start(self, after_others_at: int | None) -> None:
        if after_others_at is not None:
            frames = self._since(after_others_at - _ONSET * FRAME * (1 + self._is_masked), self._position)
        else:
            frames = _from_first_sound(list(self._gap)) if self._is_masked else list(self._gap)[-_PRE_ROLL:]
        self._speech, self._asked_at = self._utterance(self._recognizer, self._matching), 0
        self._speech.add(frames, self._position)
        self._gap = deque(maxlen=_LONGEST_GAP)

    def _keep(self, kind: c.Keep) -> None:
        samples, frame = self._unjudged.popleft()
        self._position, self._is_masked = self._position + FRAME, frame.is_masked
        self._gap.append(samples)
        self._recent.append(samples)
        self._left_out = self._left_out + 1 if kind is c.Keep.OTHERS else 0
        if self._left_out > _ONSET and len(self._gap) > _ONSET:
            self._gap[-1 - _ONSET] = silence(FRAME)
        if not (utterance := self._speech) or kind is not c.Keep.SPEECH:
            return
        utterance.add(self._gap, self._position)
        self._gap, until = deque(maxlen=_LONGEST_GAP), len(utterance.frames)
        if not self._is_claimed or utterance.waits_for_match:
            return
        if until % 4 == 0:
            self._worker.submit(utterance.send, utterance.recognizer.transcriber, until)
        if (
            until - self._asked_at >= _PREVIEW_EVERY
            and self._sound.live
            and not (self._unjudged or self._is_asked)
        ):
            self._asked_at = until
            self._worker.submit(self._preview, utterance, until, self._staleness())

    @property
    def _is_asked(self) -> bool:
        return self._awaited is not None and not self._awaited[0].done()

    def _staleness(self) -> Callable[[], bool]:
        self._wanted = token = object()
        return lambda: self._wanted is not token

    def _preview(self, utterance: Utterance, until: int, is_stale: Callable[[], bool]) -> None:
        if (
            not is_stale()
            and (so_far := utterance.preview(until, is_stale))
            and so_far.text
            and not is_stale()
        ):
            self._post(e.Previewed(so_far.text))

    def _claim(self, *, continues: bool) -> None:
        assert self._speech
        self._is_claimed = True
        if continues and self._last:
            self._worker.submit(self._last.take_over, self._speech, len(self._last.frames))
            self._last.extend(self._speech)
            self._speech, self._last = self._last, None
        else:
            self.obey(c.Settled())
            self._speech.recognizer = self._recognizer.now()

    def _transcribe(self, utterance: Utterance, order: c.Transcribe) -> None:
        name, until, is_stale = self._name, len(utterance.frames), self._staleness()
        self._prints, self._asked_at = utterance.prints, until

        def take(words: LiveTranscription) -> Transcript:
            return (None if order.at_pause else words.partial(is_stale)) or words.guess(is_stale)

        def hear() -> e.Event:
            if is_stale():
                raise CancelledError
            heard = utterance.hear(until, take, is_for_agent=not order.screens)
            return e.Transcribed(order.ticket, heard, meaning.read(heard.transcript, name))

        def failed(error: BaseException) -> e.Event:
            # The user may well go on, so a failure must not end the turn. Its end tries again.
            log.debug("Transcription at a pause failed: %r", error)
            return e.Transcribed(order.ticket)

        self._ask(hear, failed)

    def _finish(self, utterance: Utterance, end_word: str | None) -> None:
        until, self._prints, self._ending = len(utterance.frames), utterance.prints, utterance

        def lost(error: BaseException) -> e.Event:
            keeps = utterance.recognizer.keeps_lost_audio
            kept = rescue.keep(join(utterance.frames), error) if keeps else rescue.named(error)
            return e.Finished(failure=failure_of(kept))

        self._ask(lambda: _final_words(utterance, until, end_word), lost)

    def _words_of(self, frames: list[Samples]) -> e.Finished:
        """Of speech that was left out, for which the local engine is asked only when the user wants them."""
        utterance = self._utterance(Recognizer(self._recognizer.local, self._recognizer.names), None)
        utterance.add(frames, 0)
        return _final_words(utterance, len(frames)) if frames else e.Finished()

    def _recall(self, starts: tuple[int, ...]) -> None:
        frames = self.ledger.take(starts)
        self._ask(
            lambda: e.Recalled(self._words_of(frames)),
            lambda error: e.Recalled(e.Finished(failure=failure_of(rescue.named(error)))),
        )

    def _ask(self, job: Callable[[], e.Event], failed: Callable[[BaseException], e.Event]) -> None:
        answer: Future[e.Event] = Future()
        answer.add_done_callback(lambda _: self._post(answer.result()))
        self._awaited, self._checks = (answer, failed), 0

        def attempt() -> None:
            try:
                event = job()
            except Exception as error:
                event = failed(error)
            answer.set_result(event)

        self._worker.submit(attempt)

    def tick(self, elapsed_s: float) -> None:
        """Twice a second."""
        self.ledger.tick(elapsed_s)
        self._checks += 1
        if not self._is_asked:
            self._ending = None
        elif self._awaited and self._checks == _LIMIT_CHECKS:
            (answer, failed), self._worker = self._awaited, _worker()
            error = UnavailableError("Recognition gave no answer in four minutes.", "Run `vocal doctor`.")
            self._worker.submit(lambda: answer.set_result(failed(error)))
