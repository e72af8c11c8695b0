"""The day's script. It plays the user, the colleague and the model, in an office that may be live."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import Literal, Protocol

from vocal.audio.samples import Samples
from vocal_bench.day import tally
from vocal_bench.day.people import NAME, Cast, Line, Person
from vocal_bench.day.tally import Message
from vocal_bench.evidence import Evidence
from vocal_bench.turn.playback import REPLY, SHORT_REPLIES

Command = Literal["make build", "make test", "make deploy"]
"""The host allows the first unasked. A plain yes approves the second, and the third needs the phrase."""
_TRIES = 3
"""After these the user gives up and presses a key."""
_FIRST_TURNS, _ALONE_SHARE = 4, 0.75
_PATIENCE_S, _LONGEST_REPLY_S = 6.0, 45.0
_PHRASE = "Yes, I confirm, please go ahead."


class Office(Protocol):
    """A session with its room and its host. Each scene begins and ends with the model being asked."""

    told_at_s: float
    """When the user was last told that speech was left out."""

    @property
    def now_s(self) -> float: ...

    @property
    def state(self) -> str:
        """The session's."""

    @property
    def is_asked(self) -> bool: ...

    @property
    def is_running(self) -> bool: ...

    def wait(self, seconds: float) -> None: ...

    def play(self, sound: Samples) -> None:
        """Returns at its end."""

    def reply(self, text: str) -> None: ...

    def fail(self) -> None:
        """The model's servers are overloaded."""

    def run(self, command: Command) -> None:
        """Once it is allowed, it runs until `finish`."""

    def finish(self) -> None: ...

    def messages(self) -> list[Message]:
        """All that the model has been given by the time that it may use a tool."""

    def press_keys(self) -> None:
        """End any dialog or command, and type a prompt."""

    def sleep(self) -> None: ...

    def move(self, seat: int) -> None:
        """To another microphone, with headphones at an odd seat."""


class Shift:
    """A part of the day with one user: first alone, and then with a colleague."""

    def __init__(
        self, office: Office, cast: Cast, user: Person, chance: random.Random, evidence: Evidence
    ) -> None:
        self._office, self._cast, self._user, self._chance = office, cast, user, chance
        self._evidence, self._colleague = evidence, cast.colleague(user, chance)
        self._words = cast.words(user, chance)
        self._sentences = cycle(chance.sample(user.sentences, len(user.sentences)))
        self._scene, self._has_company, self.turns = "", False, 0

    def _record(self, **measures: object) -> None:
        case = f"{len(self._evidence.cases) + 1}: {self._scene}"
        where = {"scene": self._scene, "user": self._user.label, "company": self._has_company}
        self._evidence.record("vocal", case, cold=False, **where, **measures)

    def _until(self, is_so: Callable[[], bool], limit_s: float = _PATIENCE_S) -> bool:
        deadline_s = self._office.now_s + limit_s
        while not is_so() and self._office.now_s < deadline_s:
            self._office.wait(0.02)
        return is_so()

    def _turn_comes(self) -> bool:
        """False if the agent goes on instead."""
        office = self._office
        self._until(
            lambda: office.state == "listening" or office.is_asked or office.is_running, _LONGEST_REPLY_S
        )
        office.wait(self._chance.uniform(0.3, 1.2))
        return not (office.is_asked or office.is_running)

    def _sentence(self) -> Line:
        """Each in turn, since a voice that is learnt from one recording played twice fits no other."""
        return next(self._sentences)

    def _word(self, text: str) -> Line:
        return next(self._words[text])

    def _called(self, line: Line) -> Line:
        return (self._user.says(f"{NAME},") or self._word(NAME)).then(0.3, line)

    def _say(self, line: Line) -> float:
        """Gives the time of its last word."""
        self.turns, began_s = self.turns + 1, self._office.now_s
        self._office.play(line.sound)
        return began_s + line.speech_s

    def _press_keys(self) -> None:
        self._record(keys=1)
        self._office.press_keys()
        self._office.messages()

    def _tell(self, line: Line, then: Callable[[], None] | None = None) -> None:
        """A user who gets no answer tries other words, with the name. `then` ends what the agent is doing."""
        office = self._office
        for attempt in range(_TRIES):
            said = self._called(self._sentence()) if attempt else line
            began_s, ended_s = office.now_s, self._say(said)
            if then:
                office.wait(2)
                then()
            messages = office.messages() if self._until(lambda: office.is_asked) else []
            later_s = [one.at_s - ended_s for one in messages if one.at_s > ended_s - 0.2]
            given = tally.standing(messages)
            # Words that come within seconds of the last scene's continue those.
            words = f"{messages[0].replaces if messages else ''} {said.words}".strip()
            changes = tally.changes(words, given)
            self._record(
                said=words,
                given=given,
                again=attempt > 0,
                wait_ms=1000 * later_s[0] if later_s and not then else None,
                untold=changes["lost"] * (office.told_at_s < began_s),
                **changes,
            )
            if office.is_asked:
                return
            self._until(lambda: office.state != "speaking", _LONGEST_REPLY_S)
        self._press_keys()

    def _nothing_was_ordered(self) -> None:
        if self._office.is_asked:
            given = tally.standing(self._office.messages())
            self._record(given=given, orders=int(bool(given)))

    def _ask_user(self) -> None:
        for _ in range(_TRIES):
            self._office.reply(self._chance.choice(SHORT_REPLIES))
            if self._turn_comes():
                return
            self._nothing_was_ordered()

    def _build(self) -> None:
        self._office.run("make build")
        self._until(lambda: self._office.is_running)
        self._office.wait(self._chance.uniform(3, 6))

    def _finish(self) -> None:
        self._office.finish()
        self._until(lambda: self._office.is_asked)

    def _decide(self, lines: Sequence[Line], *, approves: bool) -> None:
        office, tries, took_s = self._office, 0, 0.0
        for line in lines:
            if not self._turn_comes():
                break
            tries, ended_s = tries + 1, self._say(line)
            self._until(lambda: office.is_asked or office.is_running or office.state == "speaking")
            took_s = office.now_s - ended_s
        is_approved = office.is_running
        self._record(
            tries=tries,
            approvals=int(is_approved and not (approves and tries)),
            given_up=int(approves and not is_approved),
            taken=tries == 1 and (is_approved if approves else office.is_asked),
            decided_ms=1000 * took_s if tries == 1 else None,
        )
        if is_approved:
            self._finish()
        office.messages() if office.is_asked else self._press_keys()

    def answer(self) -> None:
        self._ask_user()
        self._tell(self._sentence())

    def pause(self) -> None:
        self._ask_user()
        self._tell(self._sentence().then(self._chance.uniform(0.8, 3), self._sentence()))

    def interruption(self) -> None:
        self._office.reply(REPLY)
        self._until(lambda: self._office.state == "speaking")
        self._office.wait(self._chance.uniform(1.5, 4))
        self._tell(self._sentence())

    def remark(self) -> None:
        self._build()
        self._tell(self._called(self._sentence()), self._finish)

    def correction(self) -> None:
        """It follows an order that the agent has begun on, and has no name."""
        self.answer()
        self._build()
        line = self._user.says("No, I meant the other branch.")
        self._tell(line or self._word("No").then(0.3, self._sentence()), self._finish)

    def approval(self) -> None:
        self._office.run("make test")
        phrase = self._user.says(_PHRASE)
        first = phrase if phrase and self._has_company else self._word("Yes")
        # Where vocal asks for the phrase, a recording can only refuse in the end.
        last = phrase or self._word("No")
        self._decide([first, phrase or self._word("Yes"), last], approves=True)

    def confirmation(self) -> None:
        self._office.run("make deploy")
        self._decide(list(filter(None, map(self._user.says, [_PHRASE] * _TRIES))), approves=True)

    def _refuse(self) -> None:
        self._decide([self._word("No") for _ in range(_TRIES)], approves=False)

    def refusal(self) -> None:
        self._office.run("make deploy" if self._chance.random() < 0.5 else "make test")
        self._refuse()

    def stop(self) -> None:
        office = self._office
        self._build()
        for attempt in range(_TRIES):
            longer = self._user.says(f"{NAME}, stop the command right now.")
            ended_s = self._say(longer if longer and (self._has_company or attempt) else self._word("Stop"))
            if self._until(lambda: not office.is_running, 3):
                self._record(taken=not attempt, stopped_ms=1000 * (office.now_s - ended_s))
                self._until(lambda: office.is_asked)
                office.messages()
                return
            self._until(lambda: office.state != "speaking", _LONGEST_REPLY_S)
        self._finish()
        # Where vocal asks for the longer form, a recording can only hold the agent back.
        is_held = not self._user.voice and bool(office.messages())
        self._record(taken=False, given_up=int(is_held), keys=int(not is_held))
        office.messages()

    def error(self) -> None:
        self._office.fail()
        self._turn_comes()
        self._tell(self._user.says(f"{NAME}, try again.") or self._called(self._sentence()))

    def rest(self) -> None:
        self._ask_user()
        self._until(lambda: self._office.state == "resting", 120)
        self._office.wait(2)
        self._nothing_was_ordered()
        self._tell(self._called(self._sentence()))

    def sleep(self) -> None:
        self._ask_user()
        self._office.sleep()
        self._until(lambda: self._office.state in ("listening", "resting"), _LONGEST_REPLY_S)
        self._tell(self._called(self._sentence()))

    def _colleague_speaks(self) -> None:
        self._office.play(self._chance.choice(self._colleague.sentences).sound)
        self._office.wait(2)
        self._record(colleague=1)

    def talk_in_a_build(self) -> None:
        self._build()
        self._colleague_speaks()
        self._finish()
        self._nothing_was_ordered()

    def talk_in_a_turn(self) -> None:
        self._ask_user()
        self._colleague_speaks()
        if self._office.is_asked:
            return self._nothing_was_ordered()
        self._until(lambda: self._office.state != "speaking", _LONGEST_REPLY_S)
        return self._tell(self._sentence())

    def colleagues_yes(self) -> None:
        self.talk_in_a_build()
        self._office.run("make test")
        if self._turn_comes():
            self._office.play(self._cast.anyones("Yes", self._chance).sound)
            self._until(lambda: self._office.is_running or self._office.state == "speaking")
        self._refuse()

    def _scenes(self, turns: int, *, sleeps: bool) -> Iterator[str]:
        """Dealt from a shuffled deck, so that a short day has nearly every kind too."""
        yield from ["answer"] * _FIRST_TURNS + ["sleep"] * sleeps
        common = ["answer", "pause", "interruption", "remark", "correction", "refusal", "error"]
        own_words = ["approval", "stop", *["confirmation"] * bool(self._user.voice)]
        alone = [*common, *own_words, "rest", "answer", "answer", "approval"]
        # In company a lone yes or stop is not enough, and a recording can't say the longer forms.
        company = [*common, "talk_in_a_turn", "colleagues_yes", *own_words * bool(self._user.voice)]
        for deck, until in ((alone, _ALONE_SHARE * turns), (company, turns)):
            self._has_company, dealt = deck is company, list[str]()
            yield from ["talk_in_a_turn"] * self._has_company
            while self.turns < until:
                dealt = dealt or self._chance.sample(deck, len(deck))
                yield dealt.pop()

    def play(self, turns: int, *, sleeps: bool) -> Iterator[int]:
        """Gives the count of turns after each scene."""
        for scene in self._scenes(turns, sleeps=sleeps):
            self._scene = scene
            getattr(self, scene)()
            yield self.turns
