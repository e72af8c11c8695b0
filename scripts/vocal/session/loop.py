"""The one loop that owns the core: events in, commands out to sound, workers and subscribers.

It never waits for a model, a disk or a client. Other threads reach it only through `post`.
"""

import itertools
import queue
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vocal import system
from vocal.audio import cues
from vocal.audio.frame import Frame
from vocal.audio.speaker import LOWERED
from vocal.audio.vad import SPEECH_OFF
from vocal.errors import VocalError
from vocal.hearing.utterance import Recognizer
from vocal.hearing.voice.matching import Matching
from vocal.providers.base import Synthesizer
from vocal.session import room_lock
from vocal.session.ear import Ear
from vocal.session.sound import Sensed, Sound
from vocal.session.speaking import Script, Speech
from vocal.session.wire import Json
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.core import Core
from vocal.turn.result import failure_of

if TYPE_CHECKING:
    from vocal.session.recording import Recorder

_VOLUMES = {c.Volume.FULL: 1.0, c.Volume.LOWERED: LOWERED, c.Volume.HELD: 0.0}
_TICK_S = 0.5
_ROOM_LOOK_S = 0.25
_SLOW_VOICE_S = 2.5


@dataclass(frozen=True)
class Setup:
    """What a caller brings that no event can hold."""

    recognizer: Recognizer
    voice: Callable[[int | None], Synthesizer] | None = None
    """For a rate, or for its own. It is called off the loop, so it may load a model."""
    speech: Speech | None = None
    matching: Matching | None = None
    """Of the loop's own setup. With none, any voice is the user's."""


class Loop:
    """Use it in a `with`, and call `step` from one thread."""

    def __init__(
        self,
        opening: e.Opening,
        sound: Sound,
        setup: Setup,
        recorder: "Recorder | None" = None,
        uptime_s: Callable[[], float] = system.here.uptime_s,
    ) -> None:
        self.core, self.sound = Core(opening), sound
        self.setups = {0: setup}
        self.subscribers: list[Callable[[c.Command], None]] = []
        """Each gets every command, on the loop's thread."""
        self.callers: dict[int, Callable[[Json], None]] = {}
        self.numbers = itertools.count(1)
        self.ear = Ear(self.post, setup.recognizer, sound, setup.matching)
        self._matching = setup.matching
        self._queue: queue.SimpleQueue[e.Event | list[Sensed]] = queue.SimpleQueue()
        self._heard: deque[Sensed] = deque()
        self._recorder, self._shares_room, self._setup = recorder, opening.shares_room, setup
        self._speech: Speech | None = None
        self._played = e.Played(0, 0)
        self._text, self._script = "", Script()
        self._is_hushed: Callable[[], bool] = lambda: False
        self._uptime_s, self._began_s, self._ticked_s, self._looked_at = uptime_s, uptime_s(), 0.0, 0.0
        self._is_elsewhere, self._use = False, c.Use(0, opening.rules.name)

    def __enter__(self) -> "Loop":
        self.sound.start(self._queue.put)
        if self._matching:
            self._matching.start(lambda *known: self.post(e.VoiceKnown(*known)))
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_speech()
        self.ear.close()
        if self._matching:
            self._matching.close()

    @contextmanager
    def subscribed(self, subscriber: Callable[[c.Command], None]) -> Iterator[None]:
        """From any thread."""
        self.subscribers.append(subscriber)
        try:
            yield
        finally:
            self.subscribers.remove(subscriber)

    def caller(self, answered: Callable[[int, Json], None]) -> int:
        """A new one, of which only the first answer counts. That is passed on from the loop's thread."""
        number = next(self.numbers)

        def told(message: Json) -> None:
            if "event" not in message:
                del self.callers[number]
                answered(number, message)

        self.callers[number] = told
        return number

    @property
    def is_speaking(self) -> bool:
        return bool(self._speech) and not self._played.is_over

    def post(self, event: e.Event) -> None:
        self._queue.put(event)

    def step(self, *, reads: bool = True) -> bool:
        """Handle the next event. False if none came."""
        if not self._heard:
            self._add(self._next(reads))
        elif self.core.is_waiting and not self.sound.live:
            # A recording stands still while a worker is asked, so that every run of it is the same.
            if isinstance(answer := self._take(_TICK_S), list) or not answer:
                self._add(answer)
                self._tick()
                return False
            self._heard.appendleft((answer, None))
        self._tick()
        if has_event := bool(self._heard):
            event, samples = self._heard.popleft()
            if isinstance(event, Frame) and samples is not None:
                self.ear.add(samples, event)
                event = self._placed(event)
            self.handle(event)
        if not self._heard:
            self._watch_speech()
        return has_event

    def _add(self, found: e.Event | list[Sensed] | None) -> None:
        self._heard += found if isinstance(found, list) else [(found, None)] if found else []

    def _tick(self) -> None:
        """Before any other event, so that a machine that has slept past the idle limit hears nothing more."""
        if (elapsed_s := self._uptime_s() - self._began_s) >= self._ticked_s + _TICK_S:
            self._ticked_s = elapsed_s
            self.ear.tick(elapsed_s)
            self.handle(e.Tick(elapsed_s))

    def _take(self, wait_s: float) -> e.Event | list[Sensed] | None:
        try:
            return self._queue.get(timeout=wait_s) if wait_s else self._queue.get_nowait()
        except queue.Empty:
            return None

    def _next(self, reads: bool) -> e.Event | list[Sensed] | None:
        sound = self.sound
        if sound.is_pushed or (self.core.is_waiting and not sound.live):
            return self._take(_TICK_S if reads or self.core.is_waiting else 0)
        if self._speech and not sound.duplex:
            return self._take(0.005)
        if (event := self._take(0)) or not reads:
            return event
        if self._speech and not sound.live:
            self._speech.wait_for_more()
        return sound.read()

    def _placed(self, frame: Frame) -> Frame:
        if not self._shares_room or frame.probability < SPEECH_OFF:
            return frame
        if frame.at - self._looked_at > _ROOM_LOOK_S:
            self._looked_at, self._is_elsewhere = frame.at, room_lock.is_elsewhere()
        return replace(frame, is_elsewhere=self._is_elsewhere)

    def handle(self, event: e.Event) -> None:
        at = time.monotonic()
        commands = self.core.handle(event, at)
        if self._recorder:
            self._recorder.add(event, at, commands)
        for command in commands:
            self._carry_out(command)
            for subscriber in tuple(self.subscribers):
                subscriber(command)
        if isinstance(event, r.Configure):
            self._carry_out(self._use)  # An open turn may be going by the session's own setup.
        if isinstance(event, e.SoundChanged) and event.sound is e.Sound.NEW and self._matching:
            self._matching.reopen()
        if isinstance(event, r.HangUp):
            self.setups.pop(event.caller, None)
            self.callers.pop(event.caller, None)

    def _carry_out(self, command: c.Command) -> None:
        sound, speaker = self.sound, self.sound.speaker
        match command:
            case c.Use(caller, name):
                self._use = command
                self._setup = self.setups.get(caller) or self.setups[0]
                self.ear.use(self._setup.recognizer, name)
            case c.Tell(caller, message) if tell := self.callers.get(caller):
                tell(message)
            case c.Speak():
                self._speak(command)
            case c.SpeakMore(text, is_last):
                self._script.add(text, is_last=is_last)
            case c.StopSpeaking():
                self._stop_speech()
            case c.Volume():
                speaker.set_volume(_VOLUMES[command])
            case c.Cue():
                speaker.cue(getattr(cues, command.value)(speaker.rate_hz))
            case c.Adjust(yields, is_shut):
                sound.order("adjust", yields, is_shut)
            case c.Echoing():
                sound.order("give_up")
            case c.SetMicrophone(is_open):
                sound.set_microphone(is_open)
            case _:
                self.ear.obey(command)

    def _speak(self, order: c.Speak) -> None:
        self._stop_speech()
        self._played, self._text, self._is_hushed = e.Played(order.number, 0), "", room_lock.HushWatch()
        voice, speaker = self._setup.voice, self.sound.speaker
        if order.text is None:
            self._speech = self._setup.speech
        elif voice:  # A program that brings all its speech may have none for the core's own words.
            speaker.hold()
            self._script.add(order.text, is_last=order.is_whole)
            self._speech = Speech(self._script, lambda: voice(order.rate_wpm), speaker, order.gain)

    def _stop_speech(self) -> None:
        if speech := self._speech:
            self._speech = None
            speech.stop()
            self._script.add("", is_last=True)
            self._script = Script()

    def _watch_speech(self) -> None:
        if not (speech := self._speech):
            return
        try:
            is_over, failure = speech.is_over() or self._is_hushed(), None
        except Exception as error:
            is_over, failure = True, failure_of(error if isinstance(error, VocalError) else _broken(error))
        reached, text = speech.reached(), speech.text
        played = e.Played(self._played.number, reached, None, self.sound.speaker.sounded_at, is_over, failure)
        played = replace(played, is_slow=self._shares_room and speech.late_s > _SLOW_VOICE_S)
        if played != self._played or text != self._text:
            is_new, self._played, self._text = text != self._text, played, text
            self.handle(replace(played, text=text) if is_new else played)


def _broken(error: Exception) -> VocalError:
    return VocalError(f"The voice failed: {error}", "Run `vocal doctor`.")


class Caller:
    """One client of the loop, on any thread. Use it in a `with`: leaving that hangs up."""

    def __init__(self, loop: Loop) -> None:
        self.number, self._loop = next(loop.numbers), loop
        self.messages: queue.SimpleQueue[Json] = queue.SimpleQueue()
        loop.callers[self.number] = self.messages.put

    def __enter__(self) -> "Caller":
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.post(r.HangUp(self.number))

    def send(self, request: r.Request, setup: Setup | None = None) -> None:
        if setup:
            self._loop.setups[self.number] = setup
        self._loop.post(request)
