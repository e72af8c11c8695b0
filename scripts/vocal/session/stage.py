"""A driver that never stops listening, and the turns that other threads take on it."""

import dataclasses
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from vocal.audio.microphone import Block
from vocal.audio.samples import Samples, count
from vocal.errors import VocalError
from vocal.providers.base import Synthesizer, Transcriber
from vocal.session import floor, inbox
from vocal.session.driver import Driver
from vocal.session.links import Link
from vocal.session.recognition import Ears
from vocal.session.result import Turn
from vocal.session.speaking import Speech
from vocal.text.clauses import clauses
from vocal.turn import events as e
from vocal.turn.rules import Rules

log = logging.getLogger(__name__)
PATIENCE_S = 8.0
"""How long lost devices are waited for before a turn fails."""
_RETRY_S = 1.0
_FRESH_S = 0.12
"""Sound that is no older than this counts as the present."""
_DOZE_AFTER = count(5)


class LastingLink(Link, Protocol):
    def open_microphone(self) -> None: ...

    def close_microphone(self) -> None: ...

    def doze(self, is_dozing: bool) -> None:
        """While it dozes, a link may give its sound later and in longer blocks. Any thread may end that."""

    def reopen(self, *, listens: bool) -> None: ...


@dataclass(frozen=True)
class Line:
    """What to say in a turn, and how to hear the answer."""

    words: str
    voice: Synthesizer | None
    rules: Rules
    ears: Ears
    listens: bool = True
    gain: float = 1.0


class Stage:
    """All state of a session is guarded by `lock`, which is notified after each block of sound."""

    def __init__(self, link: LastingLink, rules: Rules, ears: Ears, screener: Transcriber) -> None:
        self.lock = threading.Condition()
        self.link = link
        self.driver = Driver(link, rules, ears, screener=screener, on_event=self._on_event)
        self.route: Callable[[Turn], None] = lambda turn: None
        """Gets each finished turn and each utterance between turns, with the lock held."""
        self.notices: list[str] = []
        """What the session has to say for itself, at the next chance."""
        self.is_running = self.microphone_is_open = True
        self.failure: VocalError | None = None
        """Set while the devices are lost and could not be reopened."""
        self.latest_block: Block | None = None
        self.is_taken = False
        self.waiting_to_speak = 0
        self._between = rules, ears
        self._is_reopening = self._is_dozing = self._is_marked = False
        self._stirred_at = 0
        self._jobs: deque[tuple[Callable[[], None], Future[None]]] = deque()
        self._turn: Turn | None = None
        self._on_listening: Callable[[], None] = lambda: None

    def run(self, tick: Callable[[], None] = lambda: None) -> None:
        """Listen until `stop`. `tick` is called after each block, with the lock held."""
        try:
            while self.is_running:
                self._do_jobs()
                try:
                    block = self.link.read()
                except VocalError as error:
                    self._recover(error, tick)
                    continue
                with self.lock:
                    if block:
                        self.driver.take(block)
                        self.latest_block = block
                    self._advance()
                    self._doze_if_quiet()
                    tick()
        finally:
            self.stop()
            self.link.close_microphone()
            self._mark_hearing(False)
            with self.lock:
                self.driver.__exit__()

    def stop(self) -> None:
        with self.lock:
            self.is_running = False
            self.lock.notify_all()

    def _advance(self) -> None:
        while turn := self.driver.advance():
            if turn is self._turn:
                self._leave_turn()
            self.route(turn)
            self._mark_hearing(False)
        if self.driver.is_hearing:  # A continuation is heard for over a second before it is claimed.
            self._mark_hearing(True)
        self.lock.notify_all()

    def _mark_hearing(self, is_hearing: bool) -> None:
        if is_hearing != self._is_marked:
            self._is_marked = is_hearing
            inbox.mark_hearing(is_hearing)

    def _doze_if_quiet(self) -> None:
        machine = self.driver.machine
        if machine.claim or self.driver.is_speaking:
            self._stirred_at = machine.position
        if (is_quiet := machine.position - self._stirred_at > _DOZE_AFTER) != self._is_dozing:
            self._is_dozing = is_quiet
            self.link.doze(is_quiet)

    def _stir(self) -> None:
        """With the lock held, have the sound that has gathered heard now."""
        self._stirred_at = self.driver.machine.position
        if self._is_dozing:
            self.link.doze(False)

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.Started) and not self.is_taken and floor.is_held():
            self.driver.machine.ignore()  # It is another vocal's voice, or the answer to it.
        elif isinstance(event, e.Claimed | e.Dismissed):
            self._mark_hearing(isinstance(event, e.Claimed))
        elif isinstance(event, e.Listening):
            self._on_listening()
        elif isinstance(event, e.Unmuted):
            self.notices.append("I'm listening.")

    def wait(self, is_done: Callable[[], object], limit_s: float | None = None) -> None:
        """With the lock held. It also returns when the session ends."""
        self.lock.wait_for(lambda: is_done() or not self.is_running, limit_s)

    def cue(self, sound: Callable[[int], Samples]) -> None:
        self.link.speaker.cue(sound(self.link.speaker.rate_hz))

    def between_turns(self, rules: Rules, ears: Ears) -> None:
        """A remark ends by itself, even for someone who ends their answers with a word."""
        with self.lock:
            self._between = dataclasses.replace(rules, end_word=None), ears
            if not self._turn:
                self._leave_turn()

    @contextmanager
    def floor(self, wait_s: float, *, speaks: bool = True) -> Iterator[None]:
        """Take the room's floor, without the lock. One who only listens makes way for one who `speaks`."""
        with self.lock:
            if not speaks:
                self.wait(lambda: not self.waiting_to_speak, wait_s)
            self.waiting_to_speak += speaks
        is_waiting = speaks
        try:
            with floor.held(wait_s):
                with self.lock:
                    self.waiting_to_speak -= speaks
                    self.is_taken, is_waiting = True, False
                try:
                    yield
                finally:
                    self.is_taken = False
        finally:
            with self.lock:
                self.waiting_to_speak -= is_waiting

    def exchange(
        self, line: Line, is_unwanted: Callable[[], object], on_listening: Callable[[], None] = lambda: None
    ) -> Turn:
        """Hold one turn, with the floor and the lock. Its words go to `route` like any others."""
        self.wait(lambda: not self._is_reopening or self.failure)
        if self.failure or not self.is_running:
            turn = Turn(unspoken=line.words)
            if self.failure:
                turn.fail(self.failure)
            return turn
        self._stir()
        speech = None
        if line.words and line.voice:
            self.link.speaker.hold()
            speech = Speech(list(clauses(line.words)), line.voice, self.link.speaker, line.gain)
        self.driver.recognition.ears, self._on_listening = line.ears, on_listening
        self.driver.is_ending = False
        self._turn = turn = self.driver.begin(speech, line.rules, listens=line.listens)
        self.wait(lambda: self._turn is not turn or is_unwanted())
        if self._turn is turn:
            self.driver.abandon()
            self._leave_turn()
        return turn

    def _leave_turn(self) -> None:
        self._turn, self._on_listening = None, lambda: None
        self.driver.machine.endpointer.rules, self.driver.recognition.ears = self._between

    def hold_back(self, is_unwanted: Callable[[], object]) -> None:
        """With the lock held, wait until the user is surely not speaking to the agent."""
        asked_at, since, machine = time.monotonic(), self.driver.machine.position, self.driver.machine
        self._stir()

        def is_clear() -> bool:
            has_caught_up = not self._is_dozing and self.driver.heard_at >= asked_at - _FRESH_S
            return self._is_reopening or (has_caught_up and not machine.holds(since))

        self.wait(lambda: is_clear() or is_unwanted())

    def on_loop(self, job: Callable[[], None]) -> None:
        """Run `job` on the thread that reads the link, and wait for it. Call it without the lock."""
        done: Future[None] = Future()
        self._jobs.append((job, done))
        done.result(4 * PATIENCE_S)

    def _do_jobs(self) -> None:
        while self._jobs:
            job, done = self._jobs.popleft()
            try:
                done.set_result(job())
            except VocalError as error:
                done.set_exception(error)

    def set_microphone(self, is_open: bool) -> None:
        def switch() -> None:
            if not self._is_reopening:
                self.link.open_microphone() if is_open else self.link.close_microphone()
            with self.lock:
                self.microphone_is_open, self.driver.machine.muted = is_open, False
                self.driver.has_signal = self.driver.has_signal or not is_open

        self.on_loop(switch)

    def _recover(self, error: VocalError, tick: Callable[[], None]) -> None:
        log.warning("%s Reopening the devices.", error.message)
        with self.lock:
            self._is_reopening = True
            self.notices.append("The sound was lost for a moment. I'm listening again.")
            if self.driver.is_hearing:
                self.notices.append("I may have missed some of your words.")
            self.driver.finish()
            self._advance()
        began_at = time.monotonic()
        while self.is_running:
            try:
                self.link.reopen(listens=self.microphone_is_open)
                break
            except VocalError as failure:
                with self.lock:
                    self.failure = failure if time.monotonic() - began_at > PATIENCE_S else None
                    tick()
                    self.lock.notify_all()
                time.sleep(_RETRY_S)
                self._do_jobs()
        with self.lock:
            self._is_reopening, self.failure = False, None
