"""The core: `handle(event, at)` gives commands. It has no thread, clock, device, file or engine.

The same events always give the same commands, so a recording of a live session is a test.
"""

from typing import Any

from vocal.audio.frame import Frame
from vocal.audio.samples import count
from vocal.audio.vad import FRAME, SPEECH_ON
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.agents import Agent, Hold
from vocal.turn.asking import Asking
from vocal.turn.commands import Command
from vocal.turn.routing import Router
from vocal.turn.schedule import Schedule
from vocal.turn.stage import Phase
from vocal.turn.turns import Turns
from vocal.turn.waiting import LOST_NOTICE, Waiting

_TICK_EVERY_S = 6.0
_SLOW_AFTER, _SLOW_TOLD_EVERY_S = count(5) // FRAME, 300.0
_SLOW = "This machine is busy, so I'm slow to understand. Your words are kept."


class Core:
    def __init__(self, opening: e.Opening) -> None:
        self._out: list[Command] = []
        self.turns = Turns(opening, self._out)
        self.waiting = Waiting(opening.name, opening.waiting)
        self.agents: dict[str, Agent] = {}
        self.schedule = Schedule(
            self.turns, self.waiting, self.agents, self._out, shares_room=opening.shares_room
        )
        self._router = Router(self.turns, self.schedule, self.waiting, self.agents, self._out)
        self.view = c.View()
        self._holds: list[Hold] = []
        self._switching: list[int] = []
        """Callers that wait for the microphone to open or close."""
        self._answers: list[c.Tell] = []
        self._stored = set(self.waiting.entries)
        self._microphone_is_open, self._is_marked, self._has_exited = True, False, False
        self._now = self._elapsed_s = self._sounded_at = 0.0
        self._told_slow_at = float("inf")
        self.turns.configure(opening.rules)
        self.turns.notices.unsaid += [LOST_NOTICE] * opening.were_words_lost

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
                self.turns.notices.unsaid += [*whose, words]
            case r.Settle():
                self.turns.settle()
            case r.Discard():
                self.turns.discard()
            case r.SendLeftOut(_, start, end):
                self.turns.to_send.append(range(start, end))
            case r.Microphone(caller, is_open):
                self._microphone_is_open, self.turns.floor.muted = is_open, self.schedule.is_ending
                self._switching.append(caller)
                self.turns.late += [e.Cut()] * (not is_open)
                self.turns.floor.follow_ups.close()
                self.turns.liveness.close()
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
                agent.closed_ask = None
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
                self.schedule.close(asking, {}, "abandoned" if has_moved_on else "ran")
                self._out += [c.Remember("vouched for")] * (not has_moved_on)
        if (ask := agent.closed_ask) and (report.what, report.detail) == ("ran", ask.question.identity):
            self._out.append(c.Decided(ask.caller, ask.question.written, "ran"))

    def _leave(self, agent: Agent) -> None:
        """What it has not fetched goes with it."""
        del self.agents[agent.key]
        self.waiting.forget(agent.key)
        if self.schedule.addressee is agent:
            self.schedule.addressee = None
        for asking in [asking for asking in self.schedule.questions if asking.agent is agent]:
            self.schedule.close(asking, {}, "abandoned")
        self._out += [c.Tell(agent.waker, {})] if agent.waker else []

    def _advance(self) -> None:
        turns, schedule = self.turns, self.schedule
        while True:
            schedule.is_muted = turns.floor.muted or not self._microphone_is_open
            while turns.finished:
                self._router.route(turns.finished.popleft(), self._now, self._elapsed_s)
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
        if schedule.is_ending and not turns.notices.unsaid and not turns.turn:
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

    def _exit(self, *, forgets: bool = False) -> None:
        if self._has_exited:
            return
        self._has_exited = self.schedule.is_ending = True
        self.turns.notices.unsaid = []
        for call in list(self.schedule.calls):
            self.schedule.answer(call)
        for asking in list(self.schedule.questions):
            self.schedule.close(asking, {}, "ended")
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
        if now > self._router.exits_at:
            self._exit()
        elif elapsed_s - self._router.last_word_s > rules.idle_s and not (
            self.schedule.is_ending or turns.is_hearing
        ):
            self._router.end("I haven't heard from you in a long while, so I'm closing the microphone.", now)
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
            if rules.ticks and self._has_work:
                self._out.append(c.Cue.WORKING)

    @property
    def _has_work(self) -> bool:
        return any(self.schedule.is_working(agent, self._now) for agent in self.agents.values())

    def _state(self) -> str:
        turns, phase = self.turns, self.turns.floor.phase
        states = {
            "failed": turns.failure,
            "away": turns.sound is e.Sound.AWAY,
            "no signal": turns.no_signal,
            "hearing": turns.is_hearing,
            "speaking": phase in (Phase.SPEAKING, Phase.HOLDING),
            "muted": self.schedule.is_muted,
            "listening": phase is Phase.LISTENING,
            "working": self._has_work,
        }
        return next((state for state, is_so in states.items() if is_so), "resting")

    def _view(self) -> c.View:
        turns = self.turns
        asked = ((one.request.caller, one.request.question) for one in self.schedule.questions)
        return c.View(
            self._state(),
            turns.between.name,
            tuple((agent.key, agent.project, agent.pid) for agent in self.agents.values()),
            self._microphone_is_open,
            turns.floor.muted,
            turns.sound is e.Sound.AWAY,
            len(self.waiting.free),
            tuple(
                c.Shown(caller, one.written, one.options, one.is_aloud, one.descriptions)
                for caller, one in asked
            ),
            turns.failure[0] if turns.failure else turns.no_signal,
        )
