"""A question that the agent's host has put to the user, read out and answered by voice."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from vocal.audio import cues
from vocal.session import choices
from vocal.session.agents import Agent
from vocal.session.recognition import Ears
from vocal.session.result import Turn
from vocal.session.session import Session, rules_for
from vocal.turn import address, consent, controls, phrases
from vocal.turn.controls import Control

T = TypeVar("T")
_MOST_DOUBTS = 3
_READ_AGAIN = (Control.REPEAT, Control.DOING)


class WordsWaitingError(Exception):
    """The user has said something else to the agent, which it must hear first."""


@dataclass(frozen=True)
class Question(Generic[T]):
    words: str
    again: str
    """Said after an answer that was in doubt."""
    terms: Sequence[str]
    judge: Callable[[Turn, bool], T | None]
    """Gets an answer, and whether it began after the whole question was read. None is doubt."""
    is_guarded: bool = True
    """The answer can approve something, so only the local recogniser hears it, with no names restored."""
    written: str = ""
    """For the screen, where `words` leave something out."""


@dataclass(frozen=True)
class Expected:
    """The words of a likely answer, in place of a repository's names."""

    terms: Sequence[str]

    def restore(self, text: str) -> str:
        return text


class _Asking(Generic[T]):
    def __init__(
        self, session: Session, agent: Agent, question: Question[T], is_unwanted: Callable[[], bool]
    ) -> None:
        self._session, self._stage, self._agent, self._question = session, session.stage, agent, question
        self._is_unwanted: Callable[[], bool] = lambda: is_unwanted() or not session.stage.is_running
        self._name = session.settings.agent_name
        self._heard: Turn | None = None
        self._is_fair = self._has_answered = False
        self._was_read = self._is_listening = self._wants_reading = False

    def _intercept(self, turn: Turn) -> bool:
        control = controls.find(turn.raw_text, self._name)
        if control in _READ_AGAIN or phrases.is_only_name(turn.raw_text, self._name):
            self._wants_reading = self._is_listening or turn.arrived == "meanwhile"
            return self._wants_reading
        if control:
            return False
        if not self._is_listening:
            # A yes between turns may be about anything, so it only brings the question back.
            said = consent.of(turn.raw_text, self._name)
            self._wants_reading = turn.arrived == "meanwhile" and said in (
                consent.Consent.YES,
                consent.Consent.CONFIRMED,
            )
            return self._wants_reading
        if turn.arrived == "continuation" and self._has_answered:
            self._heard, self._is_fair = turn, self._is_fair and turn.sounded_at is None
            return True
        if turn.arrived != "answer" or (turn.interrupted and turn.sounded_at is None):
            self._has_answered = False
            return False  # It began before the question did.
        self._has_answered = True
        self._heard = turn
        self._is_fair = not turn.overlapped and (self._was_read or not turn.unspoken)
        return True

    def _round(self, words: str) -> Turn:
        session, stage = self._session, self._stage
        guarded = self._question.is_guarded
        settings = choices.local(session.settings) if guarded else session.settings
        rules = dataclasses.replace(rules_for(settings), end_word=None, fixed_wait_s=None)
        ears = Ears(session.engines.transcriber(settings), lambda: Expected(self._question.terms))
        with stage.lock:
            words, stage.notices = " ".join([*stage.notices, words]), []
        line = session.line(words, rules, ears)
        with stage.lock:
            self._check_inbox()
            session.floor_holder, self._is_listening, self._heard = self._agent, True, None
            turn = stage.exchange(line, self._is_unwanted)
            stage.hold_back(self._is_unwanted)  # "Yes... I mean no."
            self._is_listening = False
            self._check_inbox()
        return turn

    def _check_inbox(self) -> None:
        if self._session.inbox.has(self._agent.key):
            raise WordsWaitingError

    def _put(self) -> T | None:
        """None if the user is silent, or stays unclear."""
        self._was_read, doubts = False, 0
        while doubts < _MOST_DOUBTS and not self._is_unwanted():
            self._was_read, self._wants_reading = self._was_read and not self._wants_reading, False
            turn = self._round(self._question.again if self._was_read else self._question.words)
            self._was_read = self._was_read or not turn.unspoken
            if self._is_unwanted() or turn.failure or not (turn.text or self._stage.notices):
                break
            if heard := self._heard:
                if (answer := self._question.judge(heard, self._is_fair)) is not None:
                    return answer
                is_remark = address.is_for_agent(heard.raw_text, self._name)
                if is_remark and consent.of(heard.raw_text, self._name) is None:
                    with self._stage.lock:
                        self._session.inbox.add(self._agent.key, heard)
                    raise WordsWaitingError
                doubts += 1
        return None

    def run(self) -> T | None:
        session, stage, agent = self._session, self._stage, self._agent
        with stage.lock:
            stage.wait(lambda: not agent.intercept or self._is_unwanted())
            if self._is_unwanted():
                return None
            agent.intercept, agent.question = self._intercept, self._question.written or self._question.words
        try:
            while not self._is_unwanted():
                with stage.floor(session.settings.queue_wait_s):
                    if (answer := self._put()) is not None:
                        return answer
                with stage.lock:
                    if session.settings.cues and not self._is_unwanted():
                        stage.cue(cues.resting)
                    self._wants_reading = False
                    # Words that a turn under way is about to take are not waiting.
                    stage.wait(
                        lambda: (
                            self._wants_reading
                            or self._is_unwanted()
                            or (session.inbox.has(agent.key) and not stage.is_taken)
                        )
                    )
                    if not self._wants_reading and not self._is_unwanted():
                        self._check_inbox()
            return None
        finally:
            agent.intercept, agent.question = None, ""


def ask(session: Session, agent: Agent, question: Question[T], is_unwanted: Callable[[], bool]) -> T | None:
    """The judged answer, or None once nobody wants one.

    After silence or doubt the question stays open, and is read again when the user calls the agent.
    """
    return _Asking(session, agent, question, is_unwanted).run()
