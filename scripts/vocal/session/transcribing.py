"""The sound of the present utterance, and its way to words on two worker threads.

Sound stays in memory, and goes to no engine but the local screener until the core claims it. Where the user's
voice is known, a remote engine gets it only at a pause, once it has been matched.
"""

import functools
import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from vocal import priority
from vocal.audio.frame import Frame
from vocal.audio.samples import Samples, count, join, peak, silence
from vocal.audio.vad import FRAME
from vocal.errors import UnavailableError
from vocal.providers.base import Transcript
from vocal.session.matching import Matching
from vocal.session.sound import Sound
from vocal.session.utterance import Opening, Recognizer, Utterance, phrases_of
from vocal.turn import address, judge
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn.speaker import Voice

log = logging.getLogger(__name__)
PRE_ROLL_S = 0.5
_PRE_ROLL = count(PRE_ROLL_S) // FRAME
_LONG_PRE_ROLL = count(1.2) // FRAME
_SOUND_SHARE = 0.05
_LONGEST_GAP = count(0.8) // FRAME
"""Frames of a pause that reach the transcriber. More would only cost time and invite invention."""
_ONSET = count(0.16) // FRAME
"""Frames that are kept before the user's first loud one, where other talk comes right before it."""
_RECENT = count(4) // FRAME
_SCREENED = count(5) // FRAME
_BREATH, _LEAST_PHRASE = count(0.12) // FRAME, count(1.2) // FRAME
"""Frames of a pause at which the speaker may change, and before it."""
_LONGEST_FRAGMENT, _FRAGMENT_FOR = count(2.5) // FRAME, count(0.6)
_PREVIEW_EVERY = count(1.5) // FRAME
_LIMIT_CHECKS = 480
"""Four minutes of this process's own time, after which a worker is taken to be stuck for good."""


def _from_first_sound(frames: list[Samples]) -> list[Samples]:
    """An echo canceller may have hidden speech from the detector. Mere silence makes short words misheard."""
    peaks = list(map(peak, frames))
    least = _SOUND_SHARE * max(peaks, default=0)
    first = next((at for at, one in enumerate(peaks) if one >= least), 0)
    return frames[max(0, min(first - _ONSET, len(frames) - _PRE_ROLL)) :]


def _worker(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, name, initializer=priority.lower_thread)


class Transcribing:
    def __init__(
        self,
        post: Callable[[e.Event], None],
        recognizer: Recognizer,
        sound: Sound,
        matching: Matching | None = None,
    ) -> None:
        self._matching, self._speech, self._breaks, self._was_masked = matching, 0, [0], False
        self._said_last = {"user": "", "agent": ""}
        self._post, self._recognizer, self._sound, self._name = post, recognizer, sound, ""
        self._worker, self._screening = _worker("transcribe"), _worker("screen")
        self._unjudged: deque[tuple[Samples, bool]] = deque()
        self._gap = deque([silence(FRAME)] * _ONSET, _LONG_PRE_ROLL)
        """It starts with a little silence, since a word at the very edge of a recording is misheard."""
        self._recent: deque[Samples] = deque(maxlen=_RECENT)
        self._position = self._left_out = self._unbroken = 0
        self._is_masked = False
        self._frames: list[Samples] | None = None
        """Of the speech that is under way."""
        self._claimed: Utterance | None = None
        self._last: Utterance | None = None
        """The utterance that has ended and may yet be continued."""
        self._openings: list[Opening] = []
        self._screened: dict[int, Transcript] = {}
        """What the screener made of the present speech, by its length in frames."""
        self._fragment: list[Samples] = []
        self._fragment_until = 0
        """What made no words by itself, and until when speech would make it its start."""
        self._wanted: object = None
        """Stands for the one guess or preview that is not stale."""
        self._awaited: tuple[Future[e.Event], Callable[[BaseException], e.Event]] | None = None
        self._checks = 0

    def close(self) -> None:
        self.obey(c.Dismissed())
        self.obey(c.Settled())
        for worker in (self._worker, self._screening):
            worker.shutdown(wait=False)

    def use(self, recognizer: Recognizer, name: str) -> None:
        """From the next utterance on."""
        self._recognizer, self._name = recognizer, name

    def add(self, samples: Samples, frame: Frame) -> None:
        self._unjudged.append((samples, frame.is_masked))

    @property
    def audio(self) -> Samples:
        """The utterance so far, with its long pauses shortened."""
        return join(self._frames or [])

    def obey(self, command: c.Command) -> None:
        match command:
            case c.Keep():
                self._keep(command)
            case c.Started(at, follows_others):
                self._start(self._position - at if follows_others else None)
            case c.Claimed():
                self._claim(command)
            case c.Transcribe():
                self._transcribe(command)
            case c.Remember() if self._matching:
                self._matching.remember(command)
            case c.CutOut(others) if self._claimed:
                self._worker.submit(self._claimed.close)
                self._claimed, self._speech = self._claimed.without(others), self._speech + 1
                self._frames, self._breaks = self._claimed.frames, self._claimed.breaks
            case c.Said(turn):
                self._said_last["user"] = turn.text
            case c.Replying(reply=reply):
                self._said_last["agent"] = reply
            case c.Withdrawn():
                self._wanted = self._awaited = None
            case c.WordsSoFar(text, True) if self._claimed:
                self._worker.submit(self._claimed.restored, text)
            case c.Ended() if utterance := self._claimed:
                job = functools.partial(utterance.finish, len(utterance.frames), command.end_word)
                self._ask(self._worker, job, utterance.lost)
                self._last, self._claimed = utterance, None
                self.obey(c.Dismissed())
            case c.Dismissed(may_lead):
                is_kept = may_lead and len(self._frames or []) <= _LONGEST_FRAGMENT
                self._fragment = (self._frames or []) if is_kept else []
                self._fragment_until = self._position + _FRAGMENT_FOR
                if self._claimed:
                    self._worker.submit(self._claimed.close)
                self._frames = self._claimed = self._wanted = None
                self._gap = deque(self._gap, _LONG_PRE_ROLL)
            case c.Settled() if self._last:
                self._worker.submit(self._last.close)
                self._last = None

    def _start(self, since: int | None) -> None:
        """`since` counts the samples from the start to now, where what came before it is someone else's."""
        if since is None and self._fragment and self._position < self._fragment_until:
            self._frames = [*self._fragment, *self._gap]
        elif since is None:
            self._frames = (
                _from_first_sound(list(self._gap)) if self._is_masked else list(self._gap)[-_PRE_ROLL:]
            )
        else:
            self._frames = list(self._recent)[-(since // FRAME + _ONSET * (1 + self._is_masked)) :]
        self._gap, self._fragment, self._openings, self._screened = deque(maxlen=_LONGEST_GAP), [], [], {}
        self._speech, self._breaks, self._was_masked = self._speech + 1, [0], self._is_masked

    def _keep(self, kind: c.Keep) -> None:
        frame, self._is_masked = self._unjudged.popleft()
        self._position += FRAME
        self._gap.append(frame)
        self._recent.append(frame)
        self._left_out = self._left_out + 1 if kind is c.Keep.OTHERS else 0
        if self._left_out > _ONSET and len(self._gap) > _ONSET:
            self._gap[-1 - _ONSET] = silence(FRAME)
        if self._frames is None or kind is not c.Keep.SPEECH:
            self._unbroken = 0
            return
        if len(self._gap) > _BREATH and len(self._frames) - self._breaks[-1] >= _LEAST_PHRASE:
            self._breaks.append(len(self._frames))
        self._frames += self._gap
        self._gap, self._unbroken = deque(maxlen=_LONGEST_GAP), self._unbroken + 1
        if not (utterance := self._claimed) or self._matches_first(utterance.recognizer):
            return
        if len(self._frames) % 4 == 0:
            self._worker.submit(utterance.send, len(self._frames))
        if self._unbroken % _PREVIEW_EVERY == 0 and self._sound.live and not self._unjudged:
            self._worker.submit(self._preview, utterance, len(self._frames), self._staleness())

    def _matches_first(self, recognizer: Recognizer) -> bool:
        return bool(recognizer.screener and self._matching and self._matching.knows_voice)

    def _staleness(self) -> Callable[[], bool]:
        self._wanted = token = object()
        return lambda: self._wanted is not token

    def _preview(self, utterance: Utterance, until: int, is_stale: Callable[[], bool]) -> None:
        if not is_stale() and (text := utterance.partial(until, is_stale)) and not is_stale():
            self._post(e.Previewed(text))

    def _claim(self, claimed: c.Claimed) -> None:
        assert self._frames is not None
        if claimed.continues and self._last:
            self._claimed, self._last = self._last, None
            self._claimed.breaks += [len(self._claimed.frames) + at for at in self._breaks]
            self._claimed.frames += self._frames
            self._frames, self._breaks, self._speech = (
                self._claimed.frames,
                self._claimed.breaks,
                self._speech + 1,
            )
        else:
            self.obey(c.Settled())
            self._claimed = Utterance(
                self._frames, self._recognizer, [address.hint(self._name)] * claimed.named
            )
            self._claimed.breaks, self._claimed.openings = self._breaks, self._openings

    def _transcribe(self, order: c.Transcribe) -> None:
        ticket, conversation = order.ticket, " ".join(self._said_last.values())
        utterance, name = self._claimed, self._name
        recognizer = utterance.recognizer if utterance else self._recognizer
        openings = utterance.openings if utterance else self._openings
        frames, is_stale = (self._frames or [])[: _SCREENED if order.screens else None], self._staleness()
        screened = self._screened
        voice: Callable[[], Voice] = Voice
        if openings and not any(0 < at <= openings[0].frames for at in self._breaks):
            self._breaks.insert(1, openings[0].frames)
        if self._matching:  # Beside the recogniser, which takes longer.
            parts = phrases_of(frames, self._breaks)
            voice = self._matching.match(self._speech, ticket, parts, is_masked=self._was_masked)

        def evidence() -> e.Event:
            screens = order.screens or (self._matches_first(recognizer) and voice().has_others)
            engine = (recognizer.screener if screens else None) or recognizer.transcriber
            if is_stale():
                raise CancelledError
            if screens or not utterance:
                heard = free = engine.transcribe(join(frames[:_SCREENED]), terms=(address.hint(name),))
                screened[len(frames)] = heard
            else:
                heard = free = utterance.guess(len(frames), is_stale)
                if not heard.text:  # A lone word that is heard with one hint may be missed with another.
                    heard = screened.get(len(frames), heard)
            found = judge.read(heard, name, voice(), conversation, is_reworded=heard != free)
            # A stop that only weighing found may hold the agent, and must not be written in as an order.
            is_plain = heard.text == free.text or found.meaning.is_only_name
            if order.at_pause and found.is_clear_call and is_plain:
                openings.append(Opening(len(frames), heard.text, name))
            return e.Transcribed(ticket, found)

        def failed(error: BaseException) -> e.Event:
            # The user may well go on, so a failure must not end the turn. Its end tries again.
            log.debug("Transcription at a pause failed: %r", error)
            return e.Transcribed(ticket, None)

        worker = self._screening if order.screens else self._worker
        self._ask(worker, evidence, failed)

    def _ask(
        self,
        worker: ThreadPoolExecutor,
        job: Callable[[], e.Event],
        failed: Callable[[BaseException], e.Event],
    ) -> None:
        answer: Future[e.Event] = Future()
        answer.add_done_callback(lambda _: self._post(answer.result()))
        self._awaited, self._checks = (answer, failed), 0

        def attempt() -> None:
            try:
                event = job()
            except Exception as error:
                event = failed(error)
            answer.set_result(event)

        worker.submit(attempt)

    def check(self) -> None:
        """Twice a second."""
        self._checks += 1
        if self._awaited and self._checks == _LIMIT_CHECKS and not self._awaited[0].done():
            answer, failed = self._awaited
            self._worker, self._screening = _worker("transcribe"), _worker("screen")
            error = UnavailableError("Recognition gave no answer in four minutes.", "Run `vocal doctor`.")
            self._worker.submit(lambda: answer.set_result(failed(error)))
