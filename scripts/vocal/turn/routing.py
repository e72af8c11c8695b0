"""Where a whole utterance goes: to the session itself, to an open question, or to an agent."""

from dataclasses import replace

from vocal.turn import address, controls, guidance, phrases, questions
from vocal.turn import commands as c
from vocal.turn.agents import Agent, by_address
from vocal.turn.asking import Asking, Step
from vocal.turn.commands import Command
from vocal.turn.controls import Control
from vocal.turn.result import Turn
from vocal.turn.schedule import Call, Schedule
from vocal.turn.turns import Turns
from vocal.turn.waiting import Waiting
from vocal.vocabulary import teaching

MINUTE_S = 240.0
"""What "give me a minute" adds to a turn. With the longest answer it still fits a host's ten minutes."""
_LAST_WORDS_S = 10.0
_ONLY_HELD = (
    "I can't be sure that was you, so I only held it. To end it, say: {name}, stop the command right now."
)
_STILL_ON = "I can't be sure that was you. To end, say: {name}, please stop vocal mode now."


class Router:
    def __init__(
        self, turns: Turns, schedule: Schedule, waiting: Waiting, agents: dict[str, Agent], out: list[Command]
    ) -> None:
        self.turns, self.schedule, self.waiting, self.agents, self._out = (
            turns,
            schedule,
            waiting,
            agents,
            out,
        )
        self.last_word_s = self._now = 0.0
        self.exits_at = float("inf")

    def route(self, turn: Turn, now: float, elapsed_s: float) -> None:
        schedule, name, self._now = self.schedule, self.turns.between.agent_name, now
        agent = self._addressee(turn) if name else None
        if not turn.text:
            self._out += [c.Said(replace(turn, notes=list(turn.notes)))] * bool(turn.failure)
            if turn.failure and not schedule.owns(turn):
                self.waiting.add(agent.key if agent else None, turn)
            return schedule.ended(turn)
        silent_s = elapsed_s - self.last_word_s
        self.last_word_s, at = elapsed_s, len(self._out)
        control = controls.find(turn.raw_text, name) if name and not turn.is_late else None
        fate = self._dispatch(replace(turn, failure=None, notes=list(turn.notes)), agent, control)
        self._out.insert(at, c.Said(replace(turn, notes=list(turn.notes)), fate))
        self.turns.floor.missed.is_latest &= control is Control.MISSED
        control = control if fate == "control" and not self.schedule.has_step else None
        if not (self.turns.floor.muted or turn.is_late):
            questions.recall(schedule.questions, turn, agent, silent_s)
        schedule.ended(turn)
        if isinstance(call := schedule.current, Call) and control is Control.REPEAT and call.whole:
            call.rest, self.turns.notices.unsaid = call.whole, []
        elif isinstance(call, Call) and control is Control.MINUTE:
            call.rules = replace(call.rules, max_wait_s=max(MINUTE_S, call.rules.max_wait_s or 0))
        return None

    def _dispatch(self, turn: Turn, agent: Agent | None, control: Control | None) -> c.Fate:
        key, name = agent.key if agent else None, self.turns.between.agent_name
        being_read = (one for one in self.schedule.questions if one.agent.reading.is_of(one.request.question))
        asking = questions.addressed(
            self.schedule.questions, agent, self.schedule.current or next(being_read, None)
        )
        if not name or turn.is_late:
            self.waiting.add(key, turn)
        elif turn.outcome == "stop":
            self._say_goodbye(turn)
            return "control"
        elif phrases.is_farewell(turn.raw_text, name) and turn.outcome == "speech":
            self.turns.notices.unsaid.append(_STILL_ON.format(name=address.proper(name)))
            self.turns.settle()
            return "refused"
        elif agent and self._reads(turn, agent, asking, control):
            self.turns.settle()
            return "control"
        elif asking and asking.takes(self._beside_reading(turn)):
            self.waiting.last = None
            return "answer"
        elif control and self._control(control, agent):
            self.turns.settle()
            return "control"
        else:
            is_kill = address.stop_in(turn.raw_text, name) is address.Stop.KILL and "pass on" in turn.may
            if is_kill and "kill" in turn.may:
                self._out.append(c.Halt(key))
            elif is_kill and agent and agent.is_direct and self.schedule.is_working(agent, self._now):
                self.turns.notices.unsaid.append(_ONLY_HELD.format(name=address.proper(name)))
            if agent:
                turn.notes += agent.reading.note() * (self.schedule.read_at is not None)
                agent.reading.note_remark()
            self._pass_on(key, turn)
        return "delivered"

    def _reads(self, turn: Turn, agent: Agent, asking: Asking | None, control: Control | None) -> bool:
        """Whether the words are a move in what is on screen. A permission stays open, and is put again."""
        rules, reading = self.turns.between, agent.reading
        words = reading.take(
            turn.raw_text,
            control,
            rules,
            asking.request.question.details if asking else None,
            is_heard=self.schedule.read_at is not None,
        )
        if words is None:
            return False
        self.schedule.read(words, listens=bool(reading.step) and (reading.has_more or not asking))
        self._out.append(c.Marked(reading.step.place, reading.step.written) if reading.step else c.Marked())
        if asking:
            asking.step(Step.CALLED)
        return True

    def _beside_reading(self, turn: Turn) -> Turn:
        """A yes in the middle of a reading was not asked for, so it only brings the question back."""
        return turn if self.schedule.read_at is None else replace(turn, arrived="meanwhile")

    def _pass_on(self, key: str | None, turn: Turn) -> None:
        """A correction goes to the agent as it was said. vocal only learns the word from it."""
        before = self.waiting.last.turn if self.waiting.last else Turn()
        known_words = len(before.raw_text.split()) * (turn.arrived == "continuation")
        said = " ".join(turn.raw_text.split()[known_words:])
        if lesson := "teach" in turn.may and teaching.teach(said, before.text):
            self._out += [c.Learn(key, lesson.terms)] * bool(lesson.terms)
            self.turns.notices.unsaid += [lesson.acknowledgement] * bool(lesson.acknowledgement)
        if not (lesson and lesson.is_only_for_vocal):
            self.waiting.add(key, turn)

    def _addressee(self, turn: Turn) -> Agent | None:
        called = by_address(self.agents.values(), self.schedule.addressee)
        named = address.project_named(turn.raw_text, self.turns.between.name, called)
        if named and len(self.agents) > 1:
            self.schedule.addressee = called[named]
        return self.schedule.addressee or (
            next(iter(self.agents.values())) if len(self.agents) == 1 else None
        )

    def _control(self, control: Control, agent: Agent | None) -> bool:
        """False if the agent has to be told."""
        agent = agent or next(iter(self.agents.values()), None)
        match control:
            case Control.SCRATCH:
                if not (text := self.waiting.take_back()):
                    return False
                self._out.append(c.Scratched(text))
                words = "Scratched."
            case Control.REPEAT:
                words = (agent and agent.last_reply) or "I haven't said anything yet."
            case Control.DOING:
                is_working = agent and self.schedule.is_working(agent, self._now)
                words = (agent.doing or "I'm thinking.") if agent and is_working else "I'm waiting for you."
            case Control.HELP if self.schedule.read_at is not None and agent and agent.reading.has_more:
                words = guidance.IN_A_READING
            case Control.HELP if asking := questions.addressed(
                self.schedule.questions, agent, self.schedule.current
            ):
                words = guidance.for_question(asking.request.question)
            case Control.HELP:
                name, is_busy = (
                    address.proper(self.turns.between.name),
                    bool(agent and self.schedule.is_working(agent, self._now)),
                )
                words = guidance.between_questions(name, is_working=is_busy, has_windows=len(self.agents) > 1)
            case Control.MINUTE:
                words = "Take your time."
            case Control.MUTE:
                self.turns.floor.muted = True
                words = "Muted. Say unmute to come back."
            case Control.UNMUTE:
                self.turns.floor.muted = False
                words = "I'm listening."
            case Control.MISSED:
                words = self.turns.floor.missed.explain(address.proper(self.turns.between.name))
            case _ if control in controls.MOVES:
                return False
            case Control.SEND:
                return self.turns.send_missed()
            case _:
                call = self.schedule.current
                words = self.turns.manner.change(
                    control, (call.rules if isinstance(call, Call) else self.turns.between).rate_wpm
                )
        self.turns.notices.unsaid.append(words)
        return True

    def _say_goodbye(self, turn: Turn) -> None:
        note = "ended: vocal has said goodbye and closed the session. Run nothing more."
        # An agent at rest would only be woken to hear that it may rest.
        keys: list[str | None] = [key for key, agent in self.agents.items() if not agent.is_resting]
        for key in keys if self.agents else [None]:
            self.waiting.add(key, replace(turn, notes=[*turn.notes, note]))
        self.end("Vocal mode off.", self._now)

    def end(self, last_words: str, now: float) -> None:
        """Hear no more, say why, and exit."""
        self.schedule.is_ending = self.turns.floor.muted = True
        self.turns.notices.unsaid, self.exits_at = [last_words], now + _LAST_WORDS_S
