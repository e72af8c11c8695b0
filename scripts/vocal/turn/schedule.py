"""Who has the room: the agents' turns, their hosts' questions, and the session's own words, in order."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from vocal.turn import commands as c
from vocal.turn import questions
from vocal.turn import requests as r
from vocal.turn.agents import Agent, Speakers
from vocal.turn.asking import Asking, State, Step
from vocal.turn.commands import Command
from vocal.turn.events import Sound
from vocal.turn.result import Failure, Turn, busy
from vocal.turn.rules import Rules
from vocal.turn.stage import Phase
from vocal.turn.turns import Turns
from vocal.turn.waiting import Waiting

_OLD_S = 0.4
"""A turn waits for sound that is older than this to be heard, which would otherwise use up its time."""
_PAGE_PATIENCE_S = 120.0
_STALE_S = 8.0
"""Progress that has waited this long for the room is no longer news."""
_TO_ANSWER_S = 3.0
"""How long a reply is listened after, before a dialog that opened during it takes the room."""
_NO_PAGE = (
    "No browser has the session's microphone.",
    "Open the address that `vocal session page` prints, and press Start.",
    4,
)


@dataclass(eq=False)
class Call:
    """A request for the user's words. It may take several turns, as the session handles some itself."""

    request: r.Converse | r.Collect
    agent: Agent
    rules: Rules
    at: float
    """Since when it has been waiting for the room."""
    whole: str = ""
    rest: str = ""
    """Its reply, and what of that has not been spoken."""
    played: Turn = field(default_factory=Turn)
    listens: bool = True
    is_whole: bool = True
    has_listened: bool = False
    has_yielded: bool = False
    """A dialog took the room while it waited for its answer."""


class Schedule:
    def __init__(
        self,
        turns: Turns,
        waiting: Waiting,
        agents: Mapping[str, Agent],
        out: list[Command],
        *,
        shares_room: bool,
    ) -> None:
        self.calls: list[Call] = []
        self.questions: list[Asking] = []
        self.current: Call | Asking | None = None
        self.addressee: Agent | None = None
        """Who gets the next words, unless they name another project."""
        self.speakers = Speakers(agents)
        self.room: c.Room | bool = not shares_room
        """True while it is ours, and TAKE while we are in line for it."""
        self.is_ending = self.is_muted = False
        self._turns, self._waiting, self._out, self._shares_room = turns, waiting, out, shares_room
        self._turn: Turn | None = None
        self._offers: dict[int, tuple[Call, Turn]] = {}
        self._answered_at, self._quiet_since = 0, 0.0
        self.read_at: float | None = None
        """When the last step of a reading began, until an agent has something said after it."""
        self._step: tuple[str, bool] | None = None
        self._is_reading = False

    @property
    def has_step(self) -> bool:
        return self._step is not None

    def read(self, words: str, *, listens: bool) -> None:
        """Say a step of a reading, ahead of whoever has the room. They have it back when that goes quiet."""
        self._step = words, listens

    def add(self, request: r.Converse | r.Collect, agent: Agent, now: float) -> None:
        self._waiting.age()
        if isinstance(request, r.Collect):
            return self.calls.append(Call(request, agent, self._turns.between, now))
        words = request.words
        self.calls.append(
            Call(request, agent, request.rules, now, words, words, Turn(), request.listens, request.is_whole)
        )
        if not request.is_written:
            agent.acts(now, 0)
            agent.doing = ""
            self._out.append(c.Fetching(agent.key))
        self._turns.hurry()
        return self._out.extend(
            [c.Replying(request.caller, agent.project, request.reply)] * bool(request.words)
        )

    def extend(self, more: r.More) -> None:
        for call in [call for call in self.calls if call.request.caller == more.caller]:
            call.whole, call.rest = (f"{words} {more.words}".strip() for words in (call.whole, call.rest))
            call.is_whole, call.listens = more.is_last, more.awaits_answer
            self._out.append(c.Replying(more.caller, call.agent.project, more.reply))
            if call is self.current:
                self._turns.add(more.words, is_last=more.is_last, awaits_answer=more.awaits_answer)

    def confirm(self, caller: int, now: float) -> None:
        self._waiting.confirm(caller)
        if offer := self._offers.pop(caller, None):
            call, turn = offer
            call.agent.owes_reply = bool(turn.text) and not turn.failure
            call.agent.unsure = tuple(dict.fromkeys((*call.agent.unsure, *turn.unsure)))
            if call.agent.owes_reply or not (call.listens or call.agent.is_direct):
                call.agent.acts(now)

    def hang_up(self, caller: int) -> None:
        self._waiting.release(caller)
        self._offers.pop(caller, None)
        for call in [call for call in self.calls if call.request.caller == caller]:
            self._remove(call)
        for asking in [asking for asking in self.questions if asking.request.caller == caller]:
            self.close(asking, {})
            asking.agent.closed_ask = asking.request

    def _remove(self, job: Call | Asking) -> None:
        if job is self.current:
            if self._turn:
                self._cut()
            self._vacate()
        if isinstance(job, Asking):
            return self.questions.remove(job)
        self.calls.remove(job)
        spoken = job.whole[: len(job.whole) - len(job.rest)].strip()
        job.played = replace(job.played, spoken=spoken, unspoken=job.rest) if job.whole else job.played
        return self._out.extend([c.Replied(job.request.caller, spoken, job.rest)] * bool(job.whole))

    def _vacate(self) -> None:
        self.current = None
        if self._shares_room and self.room is True:
            self.room = False
            self._out.append(c.Room.LEAVE)

    def close(self, asking: Asking, answer: dict[str, Any], outcome: c.Outcome = "keyboard") -> None:
        """`outcome` is for one that ends with no answer."""
        self._remove(asking)
        caller, written = asking.request.caller, asking.request.question.written
        if "consent" in answer:
            outcome = "allowed" if answer["consent"] else "refused"
        elif answer:
            outcome = "answered" if "choice" in answer else "overtaken"
        self._out += [c.Tell(caller, answer), c.Decided(caller, written, outcome, answer.get("choice", ""))]

    def answer(self, call: Call, failure: Failure | None = None) -> None:
        caller, key = call.request.caller, call.agent.key
        self._remove(call)
        played = call.played
        has_words = call.listens and self._waiting.can_offer(key)
        heard, names = self._waiting.offer(caller, key) if has_words else (None, [])
        turn = replace(
            heard or Turn("stop" if self.is_ending else "silence"),
            interrupted=bool(heard and played.unspoken) or played.interrupted,
            spoken=played.spoken,
            unspoken=played.unspoken,
            sounded_at=played.sounded_at,
            half_duplex=played.half_duplex,
        )
        turn.failure = turn.failure or failure
        if turn.outcome == "silence" and call.listens and not turn.failure:
            turn.notes += played.notes * (played.outcome == "silence")
            turn.notes += ["muted: the user has muted vocal."] * self.is_muted
            if call.agent.is_hooked:
                turn.notes.append(
                    "rest: end your turn with no more calls. You are woken when the user calls you."
                )
                self._out += [c.Cue.RESTING] * call.rules.cues
        self._offers[caller] = call, turn
        self._out.append(c.Tell(caller, {"turn": asdict(turn), "names": names}))

    def is_working(self, agent: Agent, now: float) -> bool:
        return now < agent.busy_until and not any(one.agent is agent for one in self.questions)

    def owns(self, turn: Turn) -> bool:
        return turn is self._turn and self.current is not None

    def ended(self, turn: Turn, *, was_cut: bool = False) -> None:
        """A turn is over, and any words of it have gone where they belong."""
        if turn is not self._turn:
            return None
        self._is_reading = False
        self._turn, job, notices = None, self.current, bool(self._turns.notices.unsaid)
        is_cut_short = was_cut or notices or bool(turn.text) or turn.interrupted
        if isinstance(job, Asking):
            job.ended(turn, is_cut_short=is_cut_short)
            self._answered_at = self._turns.floor.position
            return self._rest_if_unanswered(job)
        if not job:
            return self._vacate()
        job.rest = min(job.rest, turn.unspoken, key=len)
        job.agent.last_reply = job.whole or job.agent.last_reply
        job.played = replace(turn, sounded_at=job.played.sounded_at or turn.sounded_at)
        is_done = not is_cut_short or not job.rules.agent_name or not (job.listens or (notices and job.rest))
        return self.answer(job, turn.failure) if not was_cut and (turn.failure or is_done) else None

    def _cut(self) -> None:
        assert self._turn
        self._turns.abandon()
        self.ended(self._turn, was_cut=True)

    def _rest_if_unanswered(self, asking: Asking) -> None:
        if asking.state is State.DORMANT:
            self._vacate()
            self._out += [c.Cue.RESTING] * asking.request.rules.cues

    def advance(self, now: float) -> None:
        turns = self._turns
        # Words go to the call that asked for them before one that only waits.
        for call in sorted(self.calls, key=self._rank):
            is_ready = call.listens and self._waiting.can_offer(call.agent.key) and not turns.is_hearing
            if is_ready and (call is self.current or not self._is_asking_for(call.agent)):
                self.answer(call)
        for asking in list(self.questions):
            self._tend(asking, now)
        if self._turn:
            self._watch(now)
        if not self._turn:
            self._begin_next(now)
        job = self.current
        if isinstance(job, Call) and turns.floor.phase is Phase.LISTENING and not job.has_listened:
            job.has_listened = True
            self._out.append(c.Tell(job.request.caller, {"event": "listening"}))

    def _rank(self, call: Call) -> tuple[bool, bool, bool]:
        return call is not self.current, isinstance(call.request, r.Collect), not call.whole

    def _is_asking_for(self, agent: Agent) -> bool:
        return isinstance(self.current, Call) and self.current.agent is agent and self.current.listens

    def _tend(self, asking: Asking, now: float) -> None:
        turns, key = self._turns, asking.agent.key
        if not asking.request.question.is_aloud:
            return
        if self._is_overtaken(asking):
            if not turns.is_hearing:
                self.close(asking, {"waiting": True})
        elif asking.state is State.WEIGHING and turns.is_clear(now, self._answered_at):  # "Yes... I mean no."
            heard = asking.answer
            # Without sound, nobody could have taken a yes back.
            if (answer := asking.weigh() if turns.sound is Sound.OPEN else asking.distrust()) is not None:
                if answer.get("waiting") and heard:
                    self._waiting.add(key, replace(heard.turn, arrived="meanwhile"))
                turns.notices.unsaid += (
                    [f"You chose {answer['choice']}."] if answer.get("is_unmatched") else []
                )
                self.close(asking, answer)
            else:
                self._rest_if_unanswered(asking)

    def _is_overtaken(self, asking: Asking) -> bool:
        return self._waiting.has(asking.agent.key) and not asking.outlasts_words

    def _watch(self, now: float) -> None:
        """Over the open turn."""
        turns, job = self._turns, self.current
        phase = turns.floor.phase
        if phase is not Phase.LISTENING or turns.floor.claim:
            self._quiet_since = now
        if self._is_reading and phase is Phase.LISTENING and not (turns.is_hearing or turns.floor.claim):
            if turns.notices.unsaid or any(one.at > (self.read_at or 0) for one in self._speakers()):
                self._cut()
            return
        if not job or turns.is_hearing or phase not in (Phase.SPEAKING, Phase.LISTENING):
            return
        # Words that were already under way were meant for whoever had the room before.
        self.addressee = job.agent
        if phase is Phase.LISTENING and isinstance(job, Call) and not job.whole and self._speakers():
            self._cut()
            job.rules = replace(job.rules, cues_opening=False)
            self.current = None
        elif phase is Phase.LISTENING and turns.notices.unsaid and not turns.floor.claim:
            self._cut()
        elif phase is Phase.LISTENING and not turns.floor.claim and self._is_pressed(job, now):
            self._cut()
            if isinstance(job, Asking):  # It is read again, or a yes could be meant for either.
                turns.notices.unsaid.append("Another request is waiting. First:")
                job.step(Step.CALLED)
            else:
                job.has_yielded, self.current = True, None

    def _is_pressed(self, job: Call | Asking, now: float) -> bool:
        """Whether something is to be said while `job` listens to silence."""
        if any(one.is_due and one.at >= self._quiet_since for one in self.questions if one is not job):
            return True
        if isinstance(job, Asking) or now - self._quiet_since < _TO_ANSWER_S:
            return False
        return any(isinstance(one, Asking) or (job.has_yielded and one.rest) for one in self._speakers())

    def _in_line(self) -> list[Call]:
        calls = (call for call in self.calls if isinstance(call.request, r.Converse))
        return [call for call in calls if not (call.listens and self._waiting.has(call.agent.key))]

    def _speakers(self) -> list[Call | Asking]:
        jobs: list[Call | Asking] = [
            *(call for call in self._in_line() if call.whole),
            *questions.due(self.questions),
        ]
        return sorted(jobs, key=lambda job: (isinstance(job, Call) and job.has_yielded, job.at))

    def _begin_next(self, now: float) -> None:
        turns, job = self._turns, self.current
        job = job or next(iter(self._speakers() or self._in_line()), None)
        if self.is_ending:
            self._step = None
        if self.is_ending or self._step:
            job = None
        if not job and not turns.notices.unsaid and not self._step:
            return self._vacate()
        if self.room is False:
            self.room = c.Room.TAKE
            self._out.append(c.Room.TAKE)
        is_in_step = isinstance(job, Call) and isinstance(job.request, r.Converse) and job.request.is_in_step
        is_late = turns.is_stalled or not (is_in_step or turns.has_heard(now - _OLD_S))
        if self.room is not True or turns.sound is Sound.LOST or is_late:
            return None
        if isinstance(job, Asking) and (not job.is_due or self._is_overtaken(job)):
            return None
        if isinstance(job, Call) and job not in self._in_line():
            return None
        return self._begin(job, now)

    def _begin(self, job: Call | Asking | None, now: float) -> None:
        turns, self.current = self._turns, job
        notices, turns.notices.unsaid = turns.notices.unsaid, []
        if isinstance(job, Asking) or (job and job.rest):
            notices += self.speakers.introduce(job.agent)
            self.read_at = None
        elif job and job.has_yielded:
            notices += self.speakers.introduce(job.agent, "Back in {}.")
        if self._step:
            (step, listens), self._step, self.read_at, self._is_reading = self._step, None, now, True
            # Without `listens` it can still be interrupted, and the room is free as soon as it ends.
            rules = replace(turns.between, is_reading=True)
            self._turn = turns.begin(0, rules, " ".join([*notices, step]), is_whole=listens)
            if not listens:
                turns.add("", is_last=True, awaits_answer=False)
        elif isinstance(job, Asking):
            self.addressee = job.agent
            rules = replace(job.request.rules, asks_permission=not job.request.question.options)
            scene = turns.floor.scene
            said = " ".join([*notices, job.begin(is_alone=scene.is_alone, can_prove=scene.can_prove)])
            self._turn = turns.begin(job.request.caller, rules, said)
        elif job:
            assert isinstance(job.request, r.Converse)
            words = None if job.request.is_streamed else " ".join([*notices, job.rest]).strip()
            job.at = now
            self._turn = turns.begin(
                job.request.caller, job.rules, words, listens=job.listens, is_whole=job.is_whole
            )
        else:
            self._turn = turns.begin(0, turns.between, " ".join(notices), listens=False)

    def tick(self, now: float) -> None:
        """Fail the calls that can't be served."""
        turns = self._turns
        for call in self._in_line():
            if self._is_reading and call.played.sounded_at and not turns.failure:
                continue  # It has had the room, and nobody keeps it waiting but the user.
            if turns.failure and not turns.is_hearing:
                self.answer(call, turns.failure)
            elif (
                call is not self.current
                and call.agent.is_direct
                and not call.listens
                and now - call.at > _STALE_S
            ):
                self.answer(call)
            elif call is not self.current and call.rest and now - call.at > call.rules.queue_wait_s:
                self.answer(call, busy(call.rules.queue_wait_s))
            elif turns.sound is Sound.AWAY and now - max(call.at, turns.heard_at) > _PAGE_PATIENCE_S:
                self.answer(call, _NO_PAGE)
