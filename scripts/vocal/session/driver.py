"""The one loop that runs the turn machine: sound in from a link, orders out to speaker and engines."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from vocal.audio import cues
from vocal.audio.echo import EchoFilter
from vocal.audio.echo_check import beyond_echo
from vocal.audio.echo_path import STEP, level
from vocal.audio.microphone import Block, muted
from vocal.audio.samples import SPEECH_RATE_HZ, Framer, Samples, count, join
from vocal.audio.speaker import LOWERED
from vocal.audio.vad import FRAME, Vad
from vocal.errors import VocalError
from vocal.providers.base import Transcriber, Transcript
from vocal.session import floor, rescue
from vocal.session.links import Link
from vocal.session.notes import on_hearing
from vocal.session.recognition import Ears, Recognition
from vocal.session.result import Turn
from vocal.session.speaking import Speech
from vocal.turn import address, pace, phrases
from vocal.turn import events as e
from vocal.turn.events import Event
from vocal.turn.machine import TurnMachine
from vocal.turn.rules import Rules
from vocal.turn.states import Claim, Phase

log = logging.getLogger(__name__)
_VOLUMES = {e.Volume.FULL: 1.0, e.Volume.LOWERED: LOWERED, e.Volume.HELD: 0.0}
_CUES = {e.Cue.LISTENING: cues.listening, e.Cue.GOT_IT: cues.got_it, e.Cue.STOPPING: cues.stopping}


class Driver:
    """Use it in a `with`, from one thread at a time. Only `end_turn` may be called from any.

    `turn` holds one whole turn. A caller with more to do calls `begin`, then `step` until it gives the turn.
    """

    def __init__(
        self,
        link: Link,
        rules: Rules,
        ears: Ears,
        *,
        screener: Transcriber | None = None,
        on_event: Callable[[Event], None] = lambda event: None,
    ) -> None:
        """`screener` is a local engine for speech that may not be for the agent. A session needs one."""
        self.link = link
        self.echo = EchoFilter()
        self.machine = TurnMachine(rules, self._beyond_echo)
        self.recognition = Recognition(ears)
        self.screener = screener
        self.on_event = on_event
        self.wants_cue: Callable[[], bool] = lambda: True
        self.heard_at = time.monotonic()
        """When the latest sound came in."""
        self.keeps_lost_audio = True
        """Whether speech that could not be transcribed is saved for another try."""
        self.has_signal = False
        self.is_ending = False
        self._vad = Vad()
        self._speaker = link.speaker
        self._framers = Framer(FRAME), Framer(FRAME)
        self._frames: deque[tuple[float, Samples]] = deque()
        self._asked: tuple[int, Future[Transcript]] | None = None
        self._turn: Turn | None = None
        self._listens = True
        self._speech: Speech | None = None
        self._hushed: Callable[[], bool] = lambda: False
        self._heard_until: int | None = None
        """The speaker's count when the user began, after which they were no longer listening."""
        self._answers_from = 0
        self._claimed = e.Claimed()
        self._confidence = 1.0
        self._before = ""
        self._finished: deque[Turn] = deque()

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_speech()
        self.recognition.close()

    def turn(self, speech: Speech | None = None) -> Turn:
        """Let `speech` play, and hear the answer. The words may begin before it ends."""
        self.begin(speech)
        while not (turn := self.step()):
            pass
        return turn.checked()

    def begin(
        self, speech: Speech | None = None, rules: Rules | None = None, *, listens: bool = True
    ) -> Turn:
        """Open a turn. It is filled in as it goes, and comes back from `advance` when it is over."""
        rules, speaker = rules or self.machine.rules, self.link.speaker
        self._turn = turn = Turn()
        self._speech, self._listens, self._heard_until, self._answers_from = speech, listens, None, 0
        self._hushed = floor.HushWatch() if speech else lambda: False
        self.echo.shut = not rules.barge_in
        # The cue is ordered early, so that it sounds as the turn ends and adds nothing to the wait.
        self.machine.cue_lead = count(speaker.latency_s + cues.GOT_IT_S)
        self._obey(self.machine.open(rules, speech.split if speech else None, listens=listens))
        return turn

    def end_turn(self) -> None:
        """Skip the rest of the reply, or end the listening now."""
        self.is_ending = True

    def abandon(self) -> None:
        """Nobody waits for the open turn any longer. Speech for the agent is still heard out."""
        self._stop_speech()
        self._turn = None
        self.machine.close()

    def discard(self) -> None:
        """Forget the speech that is under way."""
        self._obey(self.machine.discard())

    def settle(self) -> None:
        """The last utterance is complete: what follows it is a new one."""
        self._obey(self.machine.settle())

    def step(self) -> Turn | None:
        """Read a little from the link, and act on it. Gives any turn that is over."""
        if turn := self.advance():
            return turn
        if self._speech and not self.link.duplex:
            time.sleep(0.005)
            return None
        if self._speech and not self.link.live:
            self._speech.wait_for_more()
        try:
            if block := self.link.read():
                self.take(block)
            else:
                self.finish()
        except VocalError as error:
            self.finish(error)
        return self.advance()

    def take(self, block: Block) -> None:
        if self.link.speaker is not self._speaker:  # The devices were reopened, and may be others.
            self._speaker = self.link.speaker
            self.echo.forget()
            self.machine.voices.forget()
        self.heard_at = block.at
        self.has_signal = self.has_signal or bool(block.samples.any())
        strict, gentle = self.echo.feed(block.samples, block.reference)
        detected, kept = self._framers[0].feed(strict), self._framers[1].feed(gentle)
        if detected:
            self._frames.extend(zip(self._vad.probabilities(join(detected)), kept, strict=True))

    def advance(self) -> Turn | None:
        """Act on the sound that has been taken, up to the end of a turn or of an utterance between turns."""
        self._watch_turn()
        while not self._finished:
            if self._asked and (self._asked[1].done() or not self.link.live):
                self._answer()
            elif self._frames:
                self._feed(*self._frames.popleft())
            else:
                return None
        return self._finished.popleft()

    def finish(self, failure: VocalError | None = None) -> None:
        """End the utterance and the turn now, with the words so far."""
        turn = self._turn
        self._stop_speech()
        self._obey(self.machine.finish())
        if turn and self._turn is turn:  # It was only speaking, and an utterance has ended beside it.
            self._obey(self.machine.finish())
        if turn and failure and not turn.failure:
            turn.fail(failure)

    def _watch_turn(self) -> None:
        if not self._turn or self._finished:
            return None
        asked, self.is_ending = self.is_ending, False
        if not self._speech:
            return self.finish() if asked else None
        try:
            is_over = self._speech.is_over() and self.machine.phase is Phase.SPEAKING
        except VocalError as error:
            return self.finish(error)
        if is_over or asked or self._hushed():
            self._stop_speech()
            self._answers_from = self.machine.position
            self._obey(self.machine.played())
        return None

    def _stop_speech(self, heard_until: int | None = None) -> None:
        if speech := self._speech:
            self._speech = None
            speech.stop()
            if self._turn:
                self._turn.spoken, self._turn.unspoken = speech.split(heard_until)
                self._turn.sounded_at = self.link.speaker.sounded_at

    def _beyond_echo(self, start: int, end: int) -> int | None:
        steps = beyond_echo(self.echo.path, start // STEP, end // STEP)
        return None if steps is None else steps * STEP

    def _feed(self, probability: float, gentle: Samples) -> None:
        machine, was_paused = self.machine, self.machine.endpointer.paused
        events = machine.feed(probability, 20 * math.log10(level(gentle) + 1e-9))
        goes_on = machine.claim is not None and not machine.endpointer.paused
        is_withheld = self.is_hearing and machine.voices.withholds
        self.recognition.keep(
            gentle,
            paused=is_withheld or (was_paused and not goes_on),
            is_others=is_withheld and machine.voices.leaves_out,
        )
        self._obey(events)

    def _answer(self) -> None:
        assert self._asked
        (ticket, guess), self._asked = self._asked, None
        # The user may well go on, so a failure must not end the turn. Its end tries again.
        if error := guess.exception():
            log.debug("Transcription at a pause failed: %s", error)
        heard = None if error else guess.result()
        self._confidence = heard.confidence if heard else 0.0
        self._obey(self.machine.hear(ticket, heard))

    def _obey(self, events: list[Event]) -> None:
        for event in events:
            self._carry_out(event)
            self.on_event(event)

    def _carry_out(self, event: Event) -> None:
        speaker, recognition, rules = self.link.speaker, self.recognition, self.machine.rules
        match event:
            case e.Started(at, follows_others):
                since = self.machine.position - at if follows_others else None
                recognition.start(masked=self.echo.is_masking, since=since)
            case e.Claimed():
                self._claimed = event
                name = [address.hint(rules.name)] if event.named else []
                recognition.claim(continues=event.continues, first_terms=name)
            case e.Transcribe(ticket, screens=True):
                assert self.screener
                self._asked = ticket, recognition.screen(self.screener, (address.hint(rules.name),))
            case e.Transcribe(ticket):
                self._asked = ticket, recognition.guess()
            case e.Withdrawn() if self._asked:
                self._asked[1].cancel()
                self._asked = None
            case e.Heard(text):
                recognition.prepare(text)
            case e.Dismissed():
                recognition.dismiss()
            case e.Settled():
                recognition.settle()
            case e.Ended():
                self._deliver(event)
            case e.Closed(timed_out):
                self._close(timed_out)
            case e.Volume():
                speaker.volume = _VOLUMES[event]
                if event is e.Volume.FULL:
                    self._heard_until = None
                elif self._heard_until is None:
                    self._heard_until = speaker.played
            case e.Interrupted() if self._turn:
                self._turn.interrupted = True
                self._stop_speech(self._heard_until)
            case e.Cue() if self.wants_cue():
                speaker.cue(_CUES[event](speaker.rate_hz))
            case e.Echoing():
                self.echo.give_up("vocal keeps hearing itself")

    def _close(self, timed_out: bool) -> None:
        if turn := self._turn:
            self._stop_speech()
            if timed_out and self.link.live and not self.has_signal:
                turn.fail(muted())
            self._hand_over(turn)

    def _hand_over(self, turn: Turn) -> None:
        turn.half_duplex = self.echo.has_given_up
        if turn is self._turn:
            self._turn = None
        self._finished.append(turn)

    def _deliver(self, ended: e.Ended) -> None:
        turn = self._turn if self._turn and self._listens else Turn(arrived="meanwhile")
        behind = self.machine.position + FRAME * len(self._frames) - ended.at
        speech_ended_at = (self.heard_at if self.link.live else time.monotonic()) - behind / SPEECH_RATE_HZ
        before, text = self._before if self._claimed.continues else "", self._words(turn)
        if text and pace.words(text) != pace.words(before):
            turn.raw_text, turn.text = text, self.recognition.restored(text)
            turn.notes += on_hearing(text, self.recognition.candidates(turn.text))
            is_stop = phrases.is_stop(text, self.machine.rules.name)
            turn.outcome = "truncated" if ended.reason == "limit" else "stop" if is_stop else "speech"
            if before:
                turn.arrived = "continuation"
            elif self._claimed.remark:
                turn.arrived = "meanwhile"
            turn.overlapped = turn.interrupted or ended.began < self._answers_from
            # With no confidence, a "yes" that may be someone else's approves nothing.
            turn.confidence = 0.0 if ended.is_faint else self._confidence
            turn.speech_ended_at = speech_ended_at
            turn.endpointing_s = ended.waited / SPEECH_RATE_HZ
            turn.stt_s = max(0.0, time.monotonic() - speech_ended_at - turn.endpointing_s)
        self._before = text
        self.recognition.end()
        self._hand_over(turn)

    def _words(self, turn: Turn) -> str:
        try:
            text = self.recognition.finish()
        except Exception as error:
            turn.fail(
                rescue.keep(self.recognition.audio, error) if self.keeps_lost_audio else rescue.named(error)
            )
            return ""
        end_word = self.machine.rules.end_word
        if end_word and (before := phrases.before_end_word(text, end_word)) is not None:
            return before
        return "" if pace.is_noise(text) else text

    @property
    def is_speaking(self) -> bool:
        return self._speech is not None

    @property
    def is_hearing(self) -> bool:
        """Whether speech that is, or may still be, part of an utterance for the agent is under way."""
        return self.machine.claim in (Claim.OURS, Claim.MORE)
