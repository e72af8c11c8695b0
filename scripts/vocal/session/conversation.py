"""The loop of a turn: speak, let the user interrupt, listen until they are done."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from vocal.audio import cues
from vocal.audio.echo import EchoFilter
from vocal.audio.echo_path import STEP
from vocal.audio.microphone import Block, Source, muted
from vocal.audio.samples import SPEECH_RATE_HZ, count, silence
from vocal.audio.speaker import LOWERED, Speaker
from vocal.errors import VocalError
from vocal.providers.base import Transcriber
from vocal.session import floor, rescue
from vocal.session.listener import Listener, Terms
from vocal.session.speaking import Speech
from vocal.settings import Settings
from vocal.turn import interruption, phrases
from vocal.turn.endpoint import Ended, Event, Heard
from vocal.turn.interruption import Verdict

Outcome = Literal["speech", "silence", "stop", "truncated"]
State = Literal["listening", "hearing", "interrupted"]
_VOLUMES = {Verdict.LOWER: LOWERED, Verdict.HOLD: 0.0}
_MOST_ECHOES = 3
_ECHO_MEMORY = count(20)


@dataclass
class Turn:
    outcome: Outcome = "silence"
    text: str = ""
    interrupted: bool = False
    spoken: str = ""
    unspoken: str = ""
    speech_ended_at: float | None = None
    """When the user's last word arrived, on the monotonic clock."""
    endpointing_s: float = 0.0
    """From then to the end of the pause that was waited out."""
    stt_s: float = 0.0
    """From there to the transcript: what transcribing during the pause did not hide."""


class TurnError(VocalError):
    """A failure in mid-turn, with whatever had been heard."""

    def __init__(self, cause: VocalError, turn: Turn) -> None:
        super().__init__(cause.message, cause.fix)
        self.exit_code = cause.exit_code
        self.turn = turn


class Conversation:
    """Turn after turn on one source and speaker. Use it in a `with`."""

    def __init__(
        self,
        source: Source,
        speaker: Speaker,
        transcriber: Transcriber,
        settings: Settings,
        *,
        terms: Terms = tuple,
        on_state: Callable[[State], None] = lambda state: None,
        on_words: Callable[[str], object] = lambda words: None,
    ) -> None:
        """`on_words` gets the transcript so far at each pause, and must not block."""
        self.end_turn = threading.Event()
        """Set it, from any thread, to skip the rest of the speech or end the listening now."""
        self.echo = EchoFilter(half_duplex=not settings.barge_in)
        self._source = source
        self._speaker = speaker
        self._settings = settings
        self._on_state = on_state
        self._on_words = on_words
        self._listener = Listener(transcriber, settings, terms, live=source.live)
        self._endpointer = self._listener.endpointer
        self._block = Block(silence(0), silence(0), time.monotonic())
        self._echoes: list[int] = []
        self._has_signal = False

    def __enter__(self) -> "Conversation":
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.__exit__()

    def turn(self, speech: Speech | None = None) -> Turn:
        """Let `speech` play, and hear the answer. The words may begin before it ends."""
        turn, failure = Turn(), None
        self._has_signal = False
        try:
            events = self._speak(speech, turn) if speech else []
            self._listen(events, turn)
        except VocalError as error:
            failure = error
        finally:
            if speech:
                speech.stop()
        try:
            self._transcribe(turn)
        except Exception as error:
            raise TurnError(rescue.keep(self._listener.audio, failure or error), turn) from error
        finally:
            self._listener.reset()
        if failure:
            raise TurnError(failure, turn) from failure
        return turn

    def _read(self) -> list[Event] | None:
        if (block := self._source.read()) is None:
            return None
        self._block = block
        self._has_signal = self._has_signal or bool(block.samples.any())
        self._listener.masked = self.echo.path.delay is not None and self.echo.path.quiet_for < 15
        return self._listener.feed(*self.echo.feed(block.samples, block.reference))

    def _is_echo(self, start: int | None, end: int) -> bool:
        return start is not None and self.echo.path.explains(start // STEP, end // STEP)

    def _speak(self, speech: Speech, turn: Turn) -> list[Event]:
        """Returns the events of an interruption, which belong to the listening that follows."""
        hushed, heard_until = floor.HushWatch(), None
        events: list[Event] = []
        try:
            while not speech.is_over() and not hushed() and not self._take_end_turn():
                if not self._source.live:
                    time.sleep(0.005)
                    continue
                start, end = self._endpointer.start, self._endpointer.speech_end
                events = self._read() or []
                verdict = self._judge(events, start, end, speech)
                self._speaker.volume = _VOLUMES.get(verdict, 1.0)
                if verdict is Verdict.STOP or any(isinstance(event, Ended) for event in events):
                    turn.interrupted = True
                    self._on_state("interrupted")
                    break
                if verdict in (Verdict.RESUME, Verdict.ECHO):
                    self._listener.reset()
                heard_until = heard_until or self._speaker.played if verdict in _VOLUMES else None
        finally:
            speech.stop()
            turn.spoken, turn.unspoken = speech.split(heard_until if turn.interrupted else None)
        return events if turn.interrupted else []

    def _judge(self, events: list[Event], start: int | None, end: int, speech: Speech) -> Verdict:
        voiced, position = self._endpointer.voiced, self._endpointer.position
        verdict = interruption.judge(events, voiced, False, "")
        if verdict not in (Verdict.STOP, Verdict.RESUME):
            return verdict
        spoken, unspoken = speech.split()
        verdict = interruption.judge(
            events, voiced, self._is_echo(start, end), spoken[-60:] + " " + unspoken[:30]
        )
        if verdict is Verdict.ECHO:
            self._echoes = [at for at in self._echoes if position - at < _ECHO_MEMORY] + [position]
            if len(self._echoes) >= _MOST_ECHOES:
                self.echo.give_up("vocal keeps hearing itself")
        # An answer that overlaps the last words is an answer, even if it is only "yeah".
        if verdict is Verdict.RESUME and len(unspoken.split()) <= 2 and self._endpointer.start is not None:
            return Verdict.STOP
        return verdict

    def _take_end_turn(self) -> bool:
        if asked := self.end_turn.is_set():
            self.end_turn.clear()
        return asked

    def _listen(self, events: list[Event] | None, turn: Turn) -> None:
        endpointer, speaker, settings = self._endpointer, self._speaker, self._settings
        if not events:
            events = self._read()
        if settings.cues and endpointer.start is None:
            speaker.cue(cues.listening(speaker.rate_hz))
        self._on_state("listening")
        give_up_at = endpointer.position + count(settings.max_wait_s)
        # The cue is queued early, so that it sounds as the turn ends and adds nothing to the wait.
        cue_lead, cued_for = count(speaker.latency_s + cues.GOT_IT_S), None
        hearing = False
        while events is not None and not self._take_end_turn():
            heard = [event.text for event in events if isinstance(event, Heard)]
            if heard and not turn.interrupted and self._is_echo(endpointer.start, endpointer.speech_end):
                self._listener.reset()
                events = []
            elif heard:
                self._on_words(heard[-1])
            if hearing != (hearing := endpointer.start is not None) and hearing:
                self._on_state("hearing")
            closing = endpointer.remaining is not None and endpointer.remaining <= cue_lead
            if settings.cues and closing and cued_for != endpointer.speech_end:
                cued_for = endpointer.speech_end
                speaker.cue(cues.got_it(speaker.rate_hz))
            if events and isinstance(events[-1], Ended):
                turn.outcome = "truncated" if events[-1].reason == "limit" else "speech"
                return
            if not hearing and endpointer.position >= give_up_at:
                if self._source.live and not self._has_signal:
                    raise muted()
                return
            events = self._read()

    def _transcribe(self, turn: Turn) -> None:
        endpointer = self._endpointer
        asked_at = time.monotonic()
        turn.text = self._listener.finish()
        if not turn.text:
            turn.outcome = "silence"
            return
        if turn.outcome != "truncated":
            turn.outcome = "stop" if phrases.is_stop(turn.text) else "speech"
        silent = endpointer.position - endpointer.speech_end
        turn.speech_ended_at = (self._block.at if self._source.live else asked_at) - silent / SPEECH_RATE_HZ
        turn.endpointing_s = min(silent, endpointer.wait or silent) / SPEECH_RATE_HZ
        turn.stt_s = max(0.0, time.monotonic() - turn.speech_ended_at - turn.endpointing_s)
