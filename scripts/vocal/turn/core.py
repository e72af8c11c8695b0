"""The core: `handle(event, at)` gives commands. It has no thread, clock, device, file or engine.

The same events always give the same commands, so a recording of a live session is a test.
"""

from dataclasses import replace
from typing import Any

from vocal.audio.frame import Frame
from vocal.audio.samples import count
from vocal.audio.vad import FRAME, SPEECH_ON
from vocal.turn import address, controls, guidance, phrases, questions
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.agents import Agent, Hold
from vocal.turn.asking import Asking, Step
from vocal.turn.commands import Command
from vocal.turn.controls import Control
from vocal.turn.floor import Phase
from vocal.turn.result import Turn
from vocal.turn.schedule import Call, Schedule
from vocal.turn.turns import Turns
from vocal.turn.waiting import LOST_NOTICE, Waiting
from vocal.vocabulary import teaching

MINUTE_S = 240.0
"""What "give me a minute" adds to a turn. With the longest answer it still fits a host's ten minutes."""
_TICK_EVERY_S = 6.0
_LAST_WORDS_S = 10.0
_SLOW_AFTER, _SLOW_TOLD_EVERY_S = count(5) // FRAME, 300.0
_SLOW = "This machine is busy, so I'm slow to understand. Your words are kept."
_ONLY_HELD = (
    "I can't be sure that was you, so I only held it. To end it, say: {name}, stop the command right now."
)
_STILL_ON = "I can't be sure that was you. To end, say: {name}, please stop vocal mode now."


class Core:
    def __init__(self, opening: e.Opening) -> None:
        self._out: list[Command] = []
        self.turns = Turns(opening, self._out)
        self.waiting = Waiting(opening.name, opening.waiting)
        self.agents: dict[str, Agent] = {}
        self.schedule = Schedule(
            self.turns, self.waiting, self.agents, self._out, shares_room=opening.shares_room
        )
        self.view = c.View()
        self._holds: list[Hold] = []
        self._switching: list[int] = []
        """Callers that wait for the microphone to open or close."""
        self._answers: list[c.Tell] = []
        self._stored = set(self.waiting.entries)
        self._microphone_is_open, self._is_marked, self._has_exited = True, False, False
        self._now = self._elapsed_s = self._last_word_s = self._sounded_at = 0.0
        self._told_slow_at = self._exits_at = float("inf")
        self.turns.configure(opening.rules)
        self.turns.notices += [LOST_NOTICE] * opening.were_words_lost

    @property
    def is_waiting(self) -> bool:
        """Whether it has asked a worker for something. A recording in place of a microphone stands still."""
        return self.turns.awaits_words or self.schedule.room is c.Room.TAKE

    def handle(self, event: e.Event, at: float) -> list[Command]:
        self._now, turns = at, self.turns
        match event:
            case r.Enter() if not (
                self.schedule.current and self.schedule.current.request.caller == event.caller
            ):
                pass
            case Frame() | e.Played() | e.SoundChanged() | e.Cut() | e.Button() | r.Enter():
                turns.late.append(event)
            case e.Transcribed() | e.Previewed() | e.Finished() | e.Recalled():
                turns.hear(event, at)
            case e.VoiceKnown():
                turns.know_voice(event)
            case e.RoomTaken():
                self.schedule.room = True
            case e.MicrophoneSet():
                self._answers += [c.Tell(caller, {}) for caller in self._switching]
                self._switching = []
            case e.Tick(elapsed_s):
                self._tick(elapsed_s)
            case r.ForAgent():
                self._serve(event, agent) if (agent := self.agents.get(event.key)) else self._answer(event)
            case r.Request():
                self._obey(event)
        self._advance()
        while turns.step():
            self._advance()
        if (view := self._view()) != self.view:
            self.view = view
            self._out.append(view)
        # A plain answer comes after the view, so that its caller finds its own change there.
        commands = [*self._out, *self._answers]
        self._out.clear()
        self._answers.clear()
        return commands

    def _answer(self, request: r.Request, **message: Any) -> None:
        self._answers.append(c.Tell(request.caller, message))

    def _obey(self, request: r.Request) -> None:
        match request:
            case r.Join(_, key, project, pid):
                self.agents.setdefault(key, Agent(key, project, pid)).project = project
            case r.Configure(_, rules):
                self.turns.configure(rules)
            case r.Confirm(caller):
                self.schedule.confirm(caller, self._now)
            case r.HangUp(caller):
                self.schedule.hang_up(caller)
                self._holds = [hold for hold in self._holds if hold.request.caller != caller]
                for agent in self.agents.values():
                    agent.waker = None if agent.waker == caller else agent.waker
            case r.More():
                for call in (call for call in self.schedule.calls if call.request.caller == request.caller):
                    call.agent.reading.note_reply(request.caller, request.reply)
                return self.schedule.extend(request)
            case r.Announce(_, words, key) if words:
                whose = self.schedule.speakers.introduce(self.agents[key]) if key in self.agents else []
                self.turns.notices += [*whose, words]
            case r.Settle():
                self.turns.settle()
            case r.Discard():
                self.turns.discard()
            case r.Microphone(caller, is_open):
                self._microphone_is_open, self.turns.floor.muted = is_open, self.schedule.is_ending
                self._switching.append(caller)
                self.turns.late += [e.Cut()] * (not is_open)
                self.turns.floor.follow_ups.close()
                return self._out.append(c.SetMicrophone(is_open))
            case r.Quit(_, forgets):
                self._exit(forgets=forgets)
        return self._answer(request)

    def _serve(self, request: r.ForAgent, agent: Agent) -> None:
        match request:
            case r.Converse() | r.Collect():
                self.schedule.add(request, agent, self._now)
                agent.reading.note_reply(
                    request.caller, request.reply if isinstance(request, r.Converse) else ""
                )
            case r.Ask():
                self.schedule.questions.append(Asking(request, agent, self._now))
                self.turns.hurry()
            case r.BeforeTool() | r.BeforeRest():
                agent.is_hooked = True
                at = self._now + (request.pause_s if isinstance(request, r.BeforeTool) else 0)
                self._holds.append(Hold(request, agent, at, self.turns.floor.position))
                self.turns.hurry()
            case r.Wake(caller):
                self._out += [c.Tell(agent.waker, {})] if agent.waker else []
                agent.waker = caller
            case r.Report():
                self._note(request, agent)
                self._answer(request)
            case r.Leave():
                self._leave(agent)
                if request.is_last_out and not self.agents:
                    self._exit()
                self._answer(request)

    def _note(self, report: r.Report, agent: Agent) -> None:
        match report.what:
            case "hooked":
                agent.is_hooked = True
            case "direct" | "indirect":
                agent.is_hooked, agent.is_direct = True, report.what == "direct"
            case "doing":
                agent.doing = report.detail
            case "typed":
                agent.acts(self._now)
                agent.owes_reply, agent.doing = True, ""
                agent.reading.forget_replies()
            case "key":
                self._out.append(c.Remember("vouched for"))
            case "idle":
                agent.rests()
        # The tool has run or the agent has moved on, so its dialog was answered by keyboard.
        for asking in [asking for asking in self.schedule.questions if asking.agent is agent]:
            question = asking.request.question
            has_moved_on = report.what in ("typed", "idle") and not question.is_subagents
            if has_moved_on or (report.what == "ran" and report.detail == question.identity):
                self.schedule.close(asking, {})
                self._out += [c.Remember("vouched for")] * (not has_moved_on)

    def _leave(self, agent: Agent) -> None:
        """What it has not fetched goes with it."""
        del self.agents[agent.key]
        self.waiting.forget(agent.key)
        if self.schedule.addressee is agent:
            self.schedule.addressee = None
        for asking in [asking for asking in self.schedule.questions if asking.agent is agent]:
            self.schedule.close(asking, {})
        self._out += [c.Tell(agent.waker, {})] if agent.waker else []

    def _advance(self) -> None:
        turns, schedule = self.turns, self.schedule
        while True:
            schedule.is_muted = turns.floor.muted or not self._microphone_is_open
            while turns.finished:
                self._route(turns.finished.popleft())
            self._store()
            schedule.advance(self._now)
            if not turns.finished:
                break
        for hold in [hold for hold in self._holds if turns.is_clear(hold.at, hold.since)]:
            self._holds.remove(hold)
            message = hold.release(self._now, has_words=self.waiting.has(hold.agent.key))
            self._out.append(c.Tell(hold.request.caller, message))
            if hold.agent.is_resting:
                self._note(r.Report(0, hold.agent.key, "idle"), hold.agent)
        for agent in self.agents.values():
            if (
                agent.waker
                and not agent.is_direct
                and agent.is_resting
                and self.waiting.can_offer(agent.key)
                and not turns.is_hearing
            ):
                self._out.append(c.Tell(agent.waker, {"waiting": True}))
                agent.waker = None
                agent.acts(self._now)
        self._store()
        if schedule.is_ending and not turns.notices and not turns.turn:
            self._exit()

    def _store(self) -> None:
        """Waiting words outlive a session that is killed, and one that dies on others says so."""
        entries = self.waiting.entries
        if entries.keys() != self._stored:
            self._out += [c.Store(entry) for name, entry in entries.items() if name not in self._stored]
            self._out.append(c.Erase(tuple(sorted(self._stored - entries.keys()))))
            self._stored = set(entries)
        if self.turns.is_hearing != self._is_marked:
            self._is_marked = self.turns.is_hearing
            self._out.append(c.MarkHearing(self._is_marked))

    def _route(self, turn: Turn) -> None:
        """An utterance goes to the session, to an open question, or to an agent."""
        schedule, name = self.schedule, self.turns.between.agent_name
        agent = self._addressee(turn) if name else None
        if not turn.text:
            self._out += [c.Said(replace(turn, notes=list(turn.notes)))] * bool(turn.failure)
            if turn.failure and not schedule.owns(turn):
                self.waiting.add(agent.key if agent else None, turn)
            return schedule.ended(turn)
        silent_s = self._elapsed_s - self._last_word_s
        self._last_word_s, at = self._elapsed_s, len(self._out)
        control = controls.find(turn.raw_text, name) if name and not turn.is_late else None
        fate = self._dispatch(replace(turn, failure=None, notes=list(turn.notes)), agent, control)
        self._out.insert(at, c.Said(replace(turn, notes=list(turn.notes)), fate))
        self.turns.floor.missed.is_latest &= control is Control.MISSED
        control = control if fate == "control" and not self.schedule.has_step else None
        if not (self.turns.floor.muted or turn.is_late):
            questions.recall(schedule.questions, turn, agent, silent_s)
        schedule.ended(turn)
        if isinstance(call := schedule.current, Call) and control is Control.REPEAT and call.whole:
            call.rest, self.turns.notices = call.whole, []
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
            self.turns.notices.append(_STILL_ON.format(name=address.proper(name)))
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
            elif is_kill and agent and agent.is_direct and self._is_working(agent):
                self.turns.notices.append(_ONLY_HELD.format(name=address.proper(name)))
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
            self.turns.notices += [lesson.acknowledgement] * bool(lesson.acknowledgement)
        if not (lesson and lesson.is_only_for_vocal):
            self.waiting.add(key, turn)

    def _addressee(self, turn: Turn) -> Agent | None:
        by_project = {agent.project: agent for agent in self.agents.values()}
        if len(by_project) > 1 and (
            named := address.project_named(turn.raw_text, self.turns.between.name, by_project)
        ):
            self.schedule.addressee = by_project[named]
        return self.schedule.addressee or (
            next(iter(self.agents.values())) if len(self.agents) == 1 else None
        )

    def _is_working(self, agent: Agent) -> bool:
        return self._now < agent.busy_until and not any(one.agent is agent for one in self.schedule.questions)

    def _control(self, control: Control, agent: Agent | None) -> bool:
        """False if the agent has to be told."""
        agent = agent or next(iter(self.agents.values()), None)
        match control:
            case Control.SCRATCH:
                if not self.waiting.take_back():
                    return False
                words = "Scratched."
            case Control.REPEAT:
                words = (agent and agent.last_reply) or "I haven't said anything yet."
            case Control.DOING:
                is_working = agent and self._is_working(agent)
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
                    bool(agent and self._is_working(agent)),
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
        self.turns.notices.append(words)
        return True

    def _say_goodbye(self, turn: Turn) -> None:
        note = "ended: vocal has said goodbye and closed the session. Run nothing more."
        # An agent at rest would only be woken to hear that it may rest.
        keys: list[str | None] = [key for key, agent in self.agents.items() if not agent.is_resting]
        for key in keys if self.agents else [None]:
            self.waiting.add(key, replace(turn, notes=[*turn.notes, note]))
        self._end("Vocal mode off.")

    def _end(self, last_words: str) -> None:
        """Hear no more, say why, and exit."""
        self.schedule.is_ending = self.turns.floor.muted = True
        self.turns.notices, self._exits_at = [last_words], self._now + _LAST_WORDS_S

    def _exit(self, *, forgets: bool = False) -> None:
        if self._has_exited:
            return
        self._has_exited = self.schedule.is_ending = True
        self.turns.notices = []
        for call in list(self.schedule.calls):
            self.schedule.answer(call)
        for asking in list(self.schedule.questions):
            self.schedule.close(asking, {})
        if forgets:
            self.waiting.forget()
        self._store()
        self._out.append(c.Exit(cuts_speech=self.turns.is_hearing and not forgets))

    def _tick(self, elapsed_s: float) -> None:
        turns, now, rules = self.turns, self._now, self.turns.between
        self._elapsed_s = elapsed_s
        self.schedule.tick(now)
        turns.floor.missed.tick(elapsed_s)
        if not rules.agent_name:
            return
        if now > self._exits_at:
            self._exit()
        elif elapsed_s - self._last_word_s > rules.idle_s and not (
            self.schedule.is_ending or turns.is_hearing
        ):
            self._end("I haven't heard from you in a long while, so I'm closing the microphone.")
        if (
            len(turns.late) > _SLOW_AFTER
            and turns.is_hearing
            and not 0 <= now - self._told_slow_at < _SLOW_TOLD_EVERY_S
        ):
            latest = [one for one in turns.late if isinstance(one, Frame)][-_SLOW_AFTER // 5 :]
            if all(frame.probability < SPEECH_ON for frame in latest) and turns.mention(_SLOW):
                self._told_slow_at = now
        if turns.turn or turns.floor.claim:
            self._sounded_at = now
        elif now - self._sounded_at > _TICK_EVERY_S:
            self._sounded_at = now
            if rules.ticks and any(map(self._is_working, self.agents.values())):
                self._out.append(c.Cue.WORKING)

    def _state(self) -> str:
        turns, phase = self.turns, self.turns.floor.phase
        states = {
            "failed": turns.failure,
            "away": turns.sound is e.Sound.AWAY,
            "hearing": turns.is_hearing,
            "speaking": phase in (Phase.SPEAKING, Phase.HOLDING),
            "muted": self.schedule.is_muted,
            "listening": phase is Phase.LISTENING,
            "working": any(map(self._is_working, self.agents.values())),
        }
        return next((state for state, is_so in states.items() if is_so), "resting")

    def _view(self) -> c.View:
        turns, asked = self.turns, (asking.request for asking in self.schedule.questions)
        return c.View(
            self._state(),
            turns.between.name,
            tuple((agent.key, agent.project, agent.pid) for agent in self.agents.values()),
            self._microphone_is_open,
            turns.floor.muted,
            turns.sound is e.Sound.AWAY,
            len(self.waiting.free),
            tuple(
                c.Shown(one.caller, one.question.written, one.question.options, one.question.is_aloud)
                for one in asked
            ),
            turns.failure and turns.failure[0],
        )
