"""A session: turns for several agents on one stage, and what is said between them."""

import dataclasses
import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from vocal.audio import cues
from vocal.errors import VocalError
from vocal.providers import registry
from vocal.providers.base import Synthesizer, Transcriber
from vocal.session import alone, floor, inbox
from vocal.session.agents import Agent
from vocal.session.choices import local
from vocal.session.delivery import Delivery
from vocal.session.inbox import Inbox
from vocal.session.recognition import Ears
from vocal.session.result import Turn
from vocal.session.stage import LastingLink, Line, Stage
from vocal.settings import Settings
from vocal.text.clauses import clauses
from vocal.turn import address, controls
from vocal.turn.controls import Control
from vocal.turn.rules import Rules

log = logging.getLogger(__name__)
MINUTE_S = 240.0
"""What "give me a minute" adds to a turn. With the longest answer it still fits a host's ten minutes."""
_TICK_EVERY_S = 6.0
_LAST_WORDS_S = 10.0


class Engines(Protocol):
    def synthesizer(self, settings: Settings) -> Synthesizer: ...

    def transcriber(self, settings: Settings) -> Transcriber: ...


class Caller(Protocol):
    """The command that asked for a turn."""

    @property
    def is_gone(self) -> bool: ...

    def listening(self) -> None: ...

    def hand_over(self, turn: Turn, names: Sequence[str]) -> bool:
        """Whether it has passed the result on."""


@dataclass(frozen=True)
class Order:
    agent: Agent
    settings: Settings
    words: str = ""
    """The spoken form of `reply`."""
    reply: str = ""
    listens: bool = True
    vocab: Sequence[str] = ()
    is_careful: bool = False


def rules_for(settings: Settings) -> Rules:
    return Rules.of(settings, billed=registry.provider("stt", settings).remote, stays_open=True)


class Session:
    """`run` listens on one thread. The other methods are for any other, and block."""

    def __init__(self, link: LastingLink, settings: Settings, engines: Engines) -> None:
        self.settings, self.engines = settings, engines
        """The settings of the latest turn."""
        self.screener = engines.transcriber(local(settings))
        self.stage = Stage(link, rules_for(settings), Ears(engines.transcriber(settings)), self.screener)
        self.stage.route = self._route
        self.inbox = Inbox()
        self.is_ending = False
        self.agents: dict[str, Agent] = {}
        self.delivery = Delivery()
        self.last_word_at = self._sounded_at = time.monotonic()
        self.floor_holder: Agent | None = None
        """Who gets the next words, unless they name another project."""
        self.on_reply: Callable[[Order, Turn | None], None] = lambda order, played: None
        """Called when a reply arrives, and again with the turn that says how much of it was spoken."""
        self._control: Control | None = None
        """What the user asked of the session in the turn that has just ended."""
        if inbox.were_words_lost():
            self.stage.notices.append(inbox.LOST_NOTICE)

    def run(self, tick: Callable[[], None] = lambda: None) -> None:
        def each_block() -> None:
            self._sound_working()
            tick()

        threading.Thread(target=self._announce_between_turns, daemon=True).start()
        self.stage.run(each_block)

    def join(self, key: str, project: str, folder: str, pid: int | None) -> Agent:
        with self.stage.lock:
            agent = self.agents.setdefault(key, Agent(key, project, folder, pid))
            agent.project, agent.folder = project, folder
            return agent

    def leave(self, agent: Agent) -> None:
        """With the lock held. What it has not fetched goes with it."""
        del self.agents[agent.key]
        self.inbox.remove([entry.name for entry in self.inbox.entries if entry.agent == agent.key])
        if self.floor_holder is agent:
            self.floor_holder = None

    def line(self, words: str, rules: Rules, ears: Ears, *, listens: bool = True) -> Line:
        """Call it without the lock, since it may load a voice."""
        voice = self.engines.synthesizer(self.delivery.applied_to(self.settings)) if words else None
        return Line(words, voice, rules, ears, listens, self.delivery.gain)

    def converse(self, order: Order, caller: Caller) -> None:
        """Say the reply unless words are waiting, and hand over what the user said."""
        settings, agent, stage = order.settings, order.agent, self.stage
        transcriber = self.engines.transcriber(settings)
        screener = self.engines.transcriber(local(settings))
        ears = alone.ears(settings, transcriber, order.vocab, Path(agent.folder), order.reply)
        with stage.lock:
            agent.acts(0)
            agent.doing = Agent.doing
        if order.words:
            self.on_reply(order, None)
        rules = between = dataclasses.replace(rules_for(settings), is_careful=order.is_careful)
        while not caller.is_gone:
            with stage.floor(settings.queue_wait_s, speaks=bool(order.words)):
                self.settings, self.screener, stage.driver.screener = settings, screener, screener
                stage.between_turns(between, ears)
                if turn := self._rounds(order, rules, ears, caller):
                    return self._hand_over(order, turn, caller)
            rules = dataclasses.replace(rules, cues=False)
        return None

    def _rounds(self, order: Order, rules: Rules, ears: Ears, caller: Caller) -> Turn | None:
        """The reply and the wait for an answer, taken up again after whatever the session handles itself.

        None if it only listens, and has made way for someone who wants to speak.
        """
        stage, agent = self.stage, order.agent
        whole = rest = " ".join(clauses(order.words))
        result = Turn()

        def has_words() -> bool:
            return order.listens and self.inbox.has(agent.key)

        def makes_way() -> bool:
            return not order.words and bool(stage.waiting_to_speak) and not stage.driver.is_hearing

        def has_notice() -> bool:
            return bool(stage.notices) and not stage.driver.is_hearing and not stage.link.speaker.pending_s

        with stage.lock:
            for entry in self.inbox.entries:
                entry.turn.arrived = "continuation" if entry.turn.replaces else "meanwhile"
        while True:
            with stage.lock:
                if has_words():
                    stage.wait(lambda: not stage.driver.is_hearing or caller.is_gone)
                if has_words() or caller.is_gone or not stage.is_running:
                    break
                if makes_way():
                    return None
                said, stage.notices = " ".join([*stage.notices, rest]).strip(), []
            line = self.line(said, rules, ears, listens=order.listens)
            with stage.lock:
                self._control = None
                if has_words():
                    continue
                # Words that are already under way were meant for whoever had the floor before.
                before = self.floor_holder

                def take_floor() -> None:
                    if not stage.driver.is_hearing:
                        self.floor_holder = agent
                    caller.listening()

                turn = stage.exchange(line, lambda: caller.is_gone or makes_way() or has_notice(), take_floor)
                if turn.spoken or not before:
                    self.floor_holder = agent
                self._sounded_at = time.monotonic()
                rest = min(rest, turn.unspoken, key=len)
                agent.last_reply = whole or agent.last_reply
                result = dataclasses.replace(turn, sounded_at=result.sounded_at or turn.sounded_at)
                if self._control is Control.REPEAT and whole:
                    rest, stage.notices = whole, []
                elif self._control is Control.MINUTE:
                    rules = dataclasses.replace(rules, max_wait_s=max(MINUTE_S, rules.max_wait_s or 0))
                is_cut_short = turn.text or turn.interrupted or stage.notices or makes_way()
                if turn.failure or not is_cut_short or (not order.listens and not stage.notices):
                    break
        spoken = whole[: len(whole) - len(rest)].strip()
        return dataclasses.replace(result, spoken=spoken, unspoken=rest, notes=[])

    def _hand_over(self, order: Order, played: Turn, caller: Caller) -> None:
        stage, agent = self.stage, order.agent
        with stage.lock:
            heard, names = (self.inbox.next_for(agent.key) if order.listens else None) or (None, [])
            turn = dataclasses.replace(
                heard or Turn("silence" if stage.is_running and not self.is_ending else "stop"),
                interrupted=bool(heard and (played.unspoken or played.interrupted)),
                spoken=played.spoken,
                unspoken=played.unspoken,
                sounded_at=played.sounded_at,
                half_duplex=played.half_duplex,
            )
            turn.failure = turn.failure or played.failure
            if turn.outcome == "silence" and order.listens and not turn.failure and not caller.is_gone:
                self._rest(agent, turn)
        if order.words:
            floor.record_said(order.words)
            self.on_reply(order, played)
        if caller.hand_over(turn, names):
            with stage.lock:
                self.inbox.delivered(names)
                agent.owes_reply = bool(turn.text) and not turn.failure
                if agent.owes_reply or not order.listens:
                    agent.acts()

    def _rest(self, agent: Agent, turn: Turn) -> None:
        if self.stage.driver.machine.muted or not self.stage.microphone_is_open:
            turn.notes.append("muted: the user has muted vocal.")
        if agent.is_hooked:
            turn.notes.append(
                "rest: end your turn with no more calls. You are woken when the user calls you."
            )
            if self.settings.cues:
                self.stage.cue(cues.resting)

    def _addressee(self, turn: Turn) -> Agent | None:
        by_project = {agent.project: agent for agent in self.agents.values()}
        named = address.project_named(turn.raw_text, self.settings.agent_name, by_project)
        if named and len(by_project) > 1:
            self.floor_holder = by_project[named]
        return self.floor_holder

    def _route(self, turn: Turn) -> None:
        if not turn.text:
            if turn.failure and turn.arrived == "meanwhile":
                self.inbox.add(self.floor_holder.key if self.floor_holder else None, turn)
            return
        self.last_word_at = time.monotonic()
        agent = self._addressee(turn)
        if turn.outcome == "stop":
            turn.notes.append("ended: vocal has said goodbye and closed the session. Run nothing more.")
            # An agent at rest would only be woken to hear that it may rest.
            keys: list[str | None] = [key for key, one in self.agents.items() if not one.is_resting]
            for key in keys if self.agents else [None]:
                self.inbox.add(key, dataclasses.replace(turn))
            self.end("Vocal mode off.")
        elif agent and agent.intercept and agent.intercept(turn):
            self.inbox.last = None
        elif (control := controls.find(turn.raw_text, self.settings.agent_name)) and self.obey(
            control, agent
        ):
            self._control = control
            self.stage.driver.settle()
        else:
            self.inbox.add(
                agent.key if agent else None, dataclasses.replace(turn, failure=None, notes=list(turn.notes))
            )

    def obey(self, control: Control, agent: Agent | None) -> bool:
        """With the lock held. False if the agent has to be told."""
        agent = agent or next(iter(self.agents.values()), None)
        match control:
            case Control.SCRATCH:
                if not self.inbox.take_back():
                    return False
                words = "Scratched."
            case Control.REPEAT:
                words = (agent and agent.last_reply) or "I haven't said anything yet."
            case Control.DOING:
                words = agent.doing() if agent and agent.is_working else "I'm waiting for you."
            case Control.MINUTE:
                words = "Take your time."
            case Control.MUTE:
                self.stage.driver.machine.muted = True
                words = "Muted. Say unmute to come back."
            case Control.UNMUTE:
                words = "I'm listening."
            case _:
                words = self.delivery.change(control, self.settings)
        self.stage.notices.append(words)
        return True

    def end(self, last_words: str) -> None:
        """With the lock held. Hear no more, say why, and stop."""
        stage = self.stage

        def finish() -> None:
            with stage.lock:
                stage.wait(lambda: not stage.notices and stage.link.speaker.pending_s > 0, _LAST_WORDS_S)
                stage.wait(lambda: not stage.driver.is_speaking, _LAST_WORDS_S)
            time.sleep(stage.link.speaker.latency_s + 0.1)
            stage.stop()

        self.is_ending = stage.driver.machine.muted = True
        stage.notices = [last_words]
        threading.Thread(target=finish, daemon=True).start()

    def announce(self, words: str) -> None:
        ears = self.stage.driver.recognition.ears
        line = self.line(words, rules_for(self.settings), ears, listens=False)
        with self.stage.lock:
            self.stage.exchange(line, lambda: False)
            self._sounded_at = time.monotonic()

    def _announce_between_turns(self) -> None:
        stage = self.stage
        while stage.is_running:
            with stage.lock:
                stage.wait(lambda: stage.notices and not stage.is_taken and not stage.failure)
            try:
                with stage.floor(self.settings.queue_wait_s):
                    with stage.lock:
                        words, stage.notices = " ".join(stage.notices), []
                    if words:
                        self.announce(words)
            except VocalError as error:
                log.warning("A notice was not spoken: %s", error.message)
                stage.notices = []

    def _sound_working(self) -> None:
        now, stage = time.monotonic(), self.stage
        if stage.is_taken or stage.driver.machine.claim:
            self._sounded_at = now
        elif now - self._sounded_at > _TICK_EVERY_S:
            self._sounded_at = now
            is_wanted = self.settings.working_sound and self.settings.cues
            if is_wanted and any(agent.is_working for agent in self.agents.values()):
                stage.cue(cues.working)
