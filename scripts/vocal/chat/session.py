"""A chat: each of the user's turns goes to the model, and each reply into the next turn."""

import dataclasses
import logging
import re
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Protocol

from vocal.audio.speaker import DeviceSpeaker, Speaker, Tape
from vocal.chat import latency
from vocal.chat.journal import Journal
from vocal.chat.user import COMMANDS, User
from vocal.errors import UnavailableError
from vocal.hearing.utterance import Recognizer
from vocal.providers import registry
from vocal.providers.base import Synthesizer
from vocal.providers.llm import Message, Model, Reply
from vocal.session import room_lock
from vocal.session.answer import Answer
from vocal.session.conversation import Conversation
from vocal.session.device_sound import DeviceSound
from vocal.session.loop import Setup
from vocal.session.sound import LinkSound, Sound
from vocal.session.sound_child import Devices
from vocal.session.speaking import let_finish
from vocal.settings import Settings
from vocal.turn import commands
from vocal.turn.result import Turn
from vocal.turn.rules import Rules

log = logging.getLogger(__name__)
_POLL_S = 0.01
_SCRIPT_WAIT_S = 1.0
"""How soon a script moves on from a recording that had no words in it."""


class View(Protocol):
    def state(self, name: str) -> None: ...

    def said(self, text: str, *, typed: bool) -> None: ...

    def reply_text(self, text: str) -> None:
        """Called on another thread."""

    def reply_ended(self, parts: latency.Latency | None, *, interrupted: bool) -> None: ...


@dataclass(frozen=True)
class Plan:
    system: str
    opening: str = ""
    turns: int | None = None
    ends_on_silence: bool = False


@dataclass
class _Exchange:
    """A reply that is under way."""

    answer: Answer
    began_at: float
    marks: list[float | None] | None
    """The last word, the end of the pause and the transcript. An opening line has none."""


class Session:
    def __init__(
        self,
        settings: Settings,
        plan: Plan,
        model: Model,
        user: User,
        view: View,
        journal: Journal,
        synthesizer: Synthesizer | None,
        recognizer: Recognizer | None,
    ) -> None:
        self.history: list[Message] = []
        self.on_message: Callable[[Message], None] = lambda message: None
        """Called as the history grows. It must not block."""
        scripted = dataclasses.replace(settings, max_wait_s=_SCRIPT_WAIT_S, cues=False)
        self._settings = scripted if user.link else settings
        self._plan, self._model, self._user, self._view, self._journal = plan, model, user, view, journal
        self._synthesizer, self._recognizer = synthesizer, recognizer
        self._devices = ExitStack()
        self._speaker: Speaker = Tape()
        self._conversation: Conversation | None = None
        self._exchange: _Exchange | None = None
        self._turns = 0
        self._is_open = self._paused = self._listening = self._idle = self._cut_in = False

    def run(self) -> None:
        self._user.start(self._on_line)
        with self._devices:
            self._open()
            if self._plan.opening:
                opening = Reply(self._view.reply_text)
                opening.add(self._plan.opening)
                opening.end()
                self._begin(opening, None)
            while self._take_turn():
                pass
            self._close()

    def _open(self) -> None:
        """While paused, only a typed turn's reply needs a device."""
        settings, script = self._settings, self._user.link
        recognizer = None if self._paused else self._recognizer
        speaks, listens = self._synthesizer is not None, recognizer is not None and not script
        if speaks or listens:
            self._devices.enter_context(room_lock.held(settings.queue_wait_s))
        sound: Sound | None = None
        try:
            if listens:
                devices = Devices(settings.input_device, settings.output_device, speaks or None)
                sound = opening = self._devices.enter_context(
                    DeviceSound(devices, speaker=None if speaks else Tape())
                )
                opening.wait_until_open()
                self._speaker = opening.speaker
            elif speaks:
                self._speaker = self._devices.enter_context(DeviceSpeaker(settings.output_device))
        except UnavailableError as error:
            error.fix += " With --no-speak, replies are only printed." * (
                "speaker" in error.message or not listens
            )
            raise
        self._is_open = True
        if script and recognizer:
            script.speaker = self._speaker
            sound = LinkSound(script)
        if sound and recognizer:
            voice = self._synthesizer  # For word of a dead microphone.
            setup = Setup(recognizer, (lambda rate: voice) if voice else None)
            conversation = Conversation(sound, self._rules(), setup, self._on_event)
            self._conversation = self._devices.enter_context(conversation)

    def _close(self) -> None:
        let_finish(self._speaker)
        self._devices.close()
        self._conversation, self._is_open, self._idle = None, False, False

    def _rules(self) -> Rules:
        """A long silence is many turns to the core, and must not beep for each."""
        settings = self._settings
        rules = Rules.of(settings, billed=registry.provider("stt", settings).remote)
        return dataclasses.replace(
            rules, cues_opening=not (self._idle or self._is_last() or self._user.has_line())
        )

    def _is_last(self) -> bool:
        return self._turns == self._plan.turns

    def _on_line(self) -> None:
        exchange, conversation = self._exchange, self._conversation
        interrupts = exchange and self._user.interrupted_since(exchange.began_at)
        if conversation and (interrupts or (self._listening and self._user.has_line())):
            conversation.end_turn()

    def _on_event(self, event: commands.Command) -> None:
        assert self._conversation
        if isinstance(event, commands.Interrupted):
            self._cut_in = True
            self._settle()
        elif isinstance(event, commands.Listening):
            self._settle()
            self._listening = True
            # Words that interrupted the reply are heard out before a script goes on.
            if self._is_last() or (not self._cut_in and self._user.has_line()):
                self._conversation.end_turn()
                return
            if not self._idle:
                self._view.state("listening")
            if self._conversation.floor.is_claimed:
                self._view.state("hearing")
        elif isinstance(event, commands.Started) and self._listening:
            self._view.state("hearing")

    def _begin(self, reply: Reply, marks: list[float | None] | None) -> None:
        def on_clause(clause: str) -> None:
            if self._synthesizer:
                self._view.state("speaking")

        answer = Answer(reply, self._synthesizer, self._speaker, self._settings.pronunciations, on_clause)
        self._exchange, self._idle = _Exchange(answer, time.monotonic(), marks), False

    def _settle(self, *, failed: bool = False) -> None:
        """The reply is over, one way or another."""
        if not (exchange := self._exchange):
            return
        self._exchange, answer, parts = None, exchange.answer, None
        answer.stop()
        cut = answer.reply.cancelled or answer.heard(answer.speech.spoken()) != answer.reply.text
        if marks := exchange.marks:
            sounded_at = self._speaker.sounded_at if answer.speech.synthesised_at else None
            parts = latency.between(
                [*marks, answer.first_clause_at, answer.speech.synthesised_at, sounded_at]
            )
            outcome = "failed" if failed else "interrupted" if cut else "answered"
            self._journal.turn(parts, spoken=marks[0] is not None, outcome=outcome)
        self._view.reply_ended(None if failed else parts, interrupted=cut and not failed)
        if not (answer.reply.text.strip() or cut or failed):
            log.warning("The model's reply was empty.")

    def _hear(self) -> Turn:
        """Let the reply run its course, and listen if there is anything to listen to."""
        exchange, self._cut_in = self._exchange, False
        speech = exchange.answer.speech if exchange else None
        try:
            if self._conversation:
                self._conversation.begin(speech or "", self._rules())
                self._on_line()
                turn = self._conversation.wait()
            elif exchange and speech:
                hushed = room_lock.HushWatch()
                while not (speech.is_over() or hushed() or self._user.interrupted_since(exchange.began_at)):
                    time.sleep(_POLL_S)
                self._settle()
                turn = Turn(spoken=speech.spoken())
            else:
                turn = Turn()
        except BaseException as error:
            self._settle(failed=isinstance(error, Exception))
            raise
        finally:
            self._listening = False
        if exchange:
            self.history.append(Message("assistant", exchange.answer.heard(turn.spoken)))
            self.on_message(self.history[-1])
        return turn

    def _take_turn(self) -> bool:
        """False once the chat is over."""
        turn = self._hear()
        if self._is_last() or turn.outcome == "stop":
            return False
        if turn.text and turn.speech_ended_at and not self._user.takes_back():
            paused_at = turn.speech_ended_at + turn.endpointing_s
            if turn.outcome == "truncated":
                log.warning("The time limit cut you off.")
            self._ask(turn.text, [turn.speech_ended_at, paused_at, paused_at + turn.stt_s])
            return True
        if self._conversation and not self._user.has_line():
            self._idle = True
            return not self._plan.ends_on_silence
        if self._paused:
            self._close()
        if not self._user.has_line():
            self._view.state("paused" if self._paused else "waiting")
        while not self._user.has_line():
            if self._user.is_gone():
                return False
            time.sleep(_POLL_S)
        return self._obey(self._user.take_line())

    def _obey(self, line: str) -> bool:
        if line in ("/pause", "/resume") and self._user.talks and not self._user.link:
            self._paused = line == "/pause"
            self._close()
            if not self._paused:
                self._open()
        elif re.fullmatch(r"/[a-z]+", line) and line not in COMMANDS:
            log.warning("There is no command %s. There are %s.", line, ", ".join(COMMANDS))
        elif line and line not in COMMANDS:
            if not self._is_open:
                self._open()
            self._ask(line, [None, None, time.monotonic()])
        return line != "/quit"

    def _ask(self, text: str, marks: list[float | None]) -> None:
        self._turns += 1
        self.history.append(Message("user", text))
        self._view.said(text, typed=marks[0] is None)
        self._view.state("thinking")
        self._begin(self._model.reply(self._plan.system, self.history, self._view.reply_text), marks)
        self.on_message(self.history[-1])
