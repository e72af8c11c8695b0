"""A question that the agent's host has put to the user, from its reading to its answer."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from vocal.turn import address, consent, controls, phrases
from vocal.turn.agents import Agent
from vocal.turn.consent import Consent
from vocal.turn.controls import Control
from vocal.turn.requests import Ask
from vocal.turn.result import CUT_NOTE, Turn

_MOST_DOUBTS = 3
CONFIRM = 'Say "yes, I confirm, please go ahead", or else refuse.'
"""A lone yes is too short to match to a voice, so this is asked for wherever it matters whose it is."""
_BY_KEY = "I can't match your voice yet, so only the keyboard can allow this. You can refuse it aloud."
_AT_LENGTH = 'Others are about, so say it in full, as in "I would like option two, please". Which is it?'
_ECHOED_CHARS = 60


class State(Enum):
    UNREAD = "to be read in full"
    READING = "being read, or listened for after that"
    UNCLEAR = "read, and to be put again in short"
    REPEATING = "being put again, or listened for after that"
    WEIGHING = "answered, and the user may still take that back"
    DORMANT = "left on screen until the user calls"


class Step(Enum):
    BEGUN = "it has the room"
    BROKEN_OFF = "the turn ended before all of the question had been heard"
    SIDETRACKED = "the turn ended after that, on something else than an answer"
    ANSWERED = "words came that may answer it"
    DOUBTED = "they do not"
    UNANSWERED = "silence, a failure, or too much doubt"
    CALLED = "the user wants to hear it again"


TABLE = {
    State.UNREAD: {Step.BEGUN: State.READING, Step.ANSWERED: State.WEIGHING, Step.CALLED: State.UNREAD},
    State.READING: {
        Step.BROKEN_OFF: State.UNREAD,
        Step.SIDETRACKED: State.UNCLEAR,
        Step.ANSWERED: State.WEIGHING,
        Step.UNANSWERED: State.DORMANT,
        Step.CALLED: State.UNREAD,
    },
    State.UNCLEAR: {Step.BEGUN: State.REPEATING, Step.ANSWERED: State.WEIGHING, Step.CALLED: State.UNREAD},
    State.REPEATING: {
        Step.BROKEN_OFF: State.UNCLEAR,
        Step.SIDETRACKED: State.UNCLEAR,
        Step.ANSWERED: State.WEIGHING,
        Step.UNANSWERED: State.DORMANT,
        Step.CALLED: State.UNREAD,
    },
    State.WEIGHING: {
        Step.ANSWERED: State.WEIGHING,
        Step.BROKEN_OFF: State.UNREAD,
        Step.DOUBTED: State.UNCLEAR,
        Step.UNANSWERED: State.DORMANT,
        Step.CALLED: State.UNREAD,
    },
    State.DORMANT: {Step.CALLED: State.UNREAD},
}
"""A step that a state does not list leaves it as it is. Only WEIGHING can end in an approval."""


@dataclass(frozen=True)
class Answer:
    turn: Turn
    follows_reading: bool
    """The substance of the question had been read when it was given."""
    is_fair: bool
    """It also can't be the echo of the question."""


@dataclass(eq=False)
class Asking:
    request: Ask
    agent: Agent
    at: float
    state: State = State.UNREAD
    answer: Answer | None = None
    doubts: int = 0
    tail: str = ""
    """The end of what was last said, after the substance of the request."""
    was_recalled: bool = False
    outlasts_words: bool = False
    """The user came back with words that were not about it, so they do not end it."""

    @property
    def is_due(self) -> bool:
        return self.state in (State.UNREAD, State.UNCLEAR) and self.request.question.is_aloud

    def step(self, step: Step) -> None:
        self.state = TABLE[self.state].get(step, self.state)
        if self.state is State.DORMANT:
            self.answer, self.doubts = None, 0

    def begin(self, *, is_alone: bool, can_prove: bool) -> str:
        """Gives the words to say."""
        self.step(Step.BEGUN)
        question = self.request.question
        is_wary = not is_alone or (self.answer is not None and "approve" not in self.answer.turn.may)
        how = "" if not is_wary else _AT_LENGTH if question.options else CONFIRM
        how = _BY_KEY if question.needs_phrase and not can_prove else how
        self.tail = how or question.tail
        if self.state is not State.READING:
            return how or question.again
        return f"{question.words.removesuffix(question.tail).rstrip()} {self.tail}".rstrip()

    def takes(self, turn: Turn) -> bool:
        """Whether an utterance is about this question."""
        name, before = self.request.rules.name, self.answer
        control = controls.find(turn.raw_text, name)
        is_open = self.state in (State.READING, State.REPEATING)
        is_call = control in (Control.REPEAT, Control.DOING) or phrases.is_only_name(turn.raw_text, name)
        # A yes between turns may be about anything, so it only brings the question back.
        is_stray_yes = turn.arrived == "meanwhile" and consent.of(turn.raw_text, name) in consent.APPROVALS
        if is_call or is_stray_yes:
            self.step(Step.CALLED)
            return True
        if control and control not in controls.MOVES:
            return False
        if turn.arrived == "continuation" and before:
            self.answer = Answer(turn, before.follows_reading, before.is_fair and turn.sounded_at is None)
        elif is_open and turn.arrived == "answer" and not (turn.interrupted and turn.sounded_at is None):
            is_read = self.state is State.REPEATING or len(turn.unspoken) <= len(self.tail)
            may_be_echo = turn.overlapped and consent.could_approve(turn.spoken[-_ECHOED_CHARS:])
            self.answer = Answer(turn, is_read, is_read and not may_be_echo)
        else:  # It began before the question did.
            self.answer = None
            return False
        self.step(Step.ANSWERED)
        return True

    def ended(self, turn: Turn, *, is_cut_short: bool) -> None:
        """Its turn in the room is over."""
        if self.state in (State.READING, State.REPEATING):
            if turn.failure or not is_cut_short:
                self.step(Step.UNANSWERED)
            else:
                self.step(Step.BROKEN_OFF if turn.unspoken else Step.SIDETRACKED)

    def weigh(self) -> dict[str, Any] | None:
        """The answer for the host, once the user has surely finished. None is doubt."""
        assert self.state is State.WEIGHING
        if self.answer and (found := self._judged(self.answer)):
            return found
        self.doubts += 1
        is_read = self.answer is not None and self.answer.follows_reading
        self.step(
            Step.UNANSWERED if self.doubts >= _MOST_DOUBTS else Step.DOUBTED if is_read else Step.BROKEN_OFF
        )
        return None

    def distrust(self) -> dict[str, Any] | None:
        self.answer = self.answer and replace(self.answer, is_fair=False)
        return self.weigh()

    def _judged(self, answer: Answer) -> dict[str, Any] | None:
        turn, question, name = answer.turn, self.request.question, self.request.rules.name
        if labels := question.options:
            picked = consent.choices(turn.raw_text, name, labels, several=question.takes_several)
            if "pass on" not in turn.may or (picked and "choose" not in turn.may):
                return None
            choice = ", ".join(labels[at] for at in picked) or turn.text
            return {"choice": choice} | ({} if turn.is_matched else {"is_unmatched": True})
        said = consent.of(turn.raw_text, name)
        if said in (Consent.NO, Consent.NO_BECAUSE):
            return {"consent": False, "waiting": said is Consent.NO_BECAUSE}
        if question.needs_phrase:
            is_enough = said is Consent.CONFIRMED and "approve risk" in turn.may
        else:
            is_enough = said in consent.APPROVALS and "approve" in turn.may
        if is_enough and answer.is_fair and turn.outcome == "speech" and CUT_NOTE not in turn.notes:
            if said not in (Consent.ALL_EDITS, Consent.ALWAYS):
                return {"consent": True}
            is_offered = question.is_edit or (question.is_repeatable and said is Consent.ALWAYS)
            return {"consent": True, "always": is_offered and "approve risk" in turn.may}
        is_remark = address.after_name(turn.raw_text, name) is not None or address.stop_in(
            turn.raw_text, name
        )
        return {"waiting": True} if is_remark and said is None else None
