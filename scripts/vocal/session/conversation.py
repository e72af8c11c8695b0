"""The core in this process, for a program that takes its turns itself and needs no session."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from vocal.audio.microphone import muted
from vocal.errors import VocalError
from vocal.hearing.utterance import Recognizer
from vocal.session.links import Link
from vocal.session.loop import Caller, Loop, Setup
from vocal.session.sound import LinkSound, Sound
from vocal.session.speaking import Speech
from vocal.turn import requests as r
from vocal.turn.commands import Command
from vocal.turn.events import Opening
from vocal.turn.events import Sound as SoundState
from vocal.turn.floor import Floor
from vocal.turn.result import Turn, failure_of
from vocal.turn.rules import Rules

KEY = "agent"


class Conversation:
    """Use it in a `with`, from one thread. Only `end_turn` may be called from any.

    `turn` holds one whole turn. A caller with more to do calls `begin`, then `step` until it gives the turn.
    """

    def __init__(
        self,
        sound: Sound,
        rules: Rules,
        setup: Setup,
        on_command: Callable[[Command], None] = lambda command: None,
        no_signal: VocalError | None = None,
    ) -> None:
        self.loop = Loop(Opening(rules, failure_of(no_signal or muted())), sound, setup)
        self._rules, self._setup = rules, setup
        self._caller: Caller | None = None
        self.loop.handle(r.Join(0, KEY))
        self.loop.subscribers.append(on_command)

    @classmethod
    def over(
        cls,
        link: Link,
        rules: Rules,
        recognizer: Recognizer,
        on_command: Callable[[Command], None] = lambda command: None,
    ) -> "Conversation":
        return cls(LinkSound(link), rules, Setup(recognizer), on_command)

    def __enter__(self) -> "Conversation":
        self.loop.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.loop.__exit__()

    @property
    def floor(self) -> Floor:
        """To look at."""
        return self.loop.core.turns.floor

    @property
    def is_hearing(self) -> bool:
        return self.loop.core.turns.is_hearing

    def turn(self, reply: Speech | str = "", rules: Rules | None = None) -> Turn:
        """Let the reply play, and hear the answer. The words may begin before it ends."""
        self.begin(reply, rules)
        return self.wait()

    def wait(self) -> Turn:
        while not (turn := self.step()):
            pass
        return turn.checked()

    def finish_speaking(self) -> None:
        """Let the core end any words of its own, which may outlast the turn."""
        while self.loop.is_speaking and self.loop.core.turns.sound is SoundState.OPEN:
            self.loop.step()

    def begin(self, reply: Speech | str = "", rules: Rules | None = None) -> None:
        words, speech = (reply, None) if isinstance(reply, str) else ("", reply)
        caller = self._call()
        self.loop.setups[caller] = replace(self._setup, speech=speech)
        self.loop.handle(
            r.Converse(caller, KEY, rules or self._rules, words, is_streamed=bool(speech), is_in_step=True)
        )

    def collect(self) -> None:
        """Have `step` give what is said to the agent between turns."""
        self.loop.handle(r.Collect(self._call(), KEY))

    def _call(self) -> int:
        self._hang_up()
        self._caller = Caller(self.loop)
        return self._caller.number

    def _hang_up(self) -> None:
        if caller := self._caller:
            self._caller = None
            self.loop.handle(r.HangUp(caller.number))

    def end_turn(self) -> None:
        """Skip the rest of the reply, or end the listening now."""
        if caller := self._caller:
            caller.send(r.Enter(caller.number))

    def step(self) -> Turn | None:
        """Handle one event. Gives the turn if that is over."""
        return self.result() or (self.result() if self.loop.step() else None)

    def drain(self) -> Iterator[Turn]:
        """Handle all that has been posted, and read no more sound."""
        while self.loop.step(reads=False) or self.loop.core.is_waiting:
            if turn := self.result():
                yield turn

    def result(self) -> Turn | None:
        while (caller := self._caller) and not caller.messages.empty():
            if turn := caller.messages.get().get("turn"):
                self.loop.handle(r.Confirm(caller.number))
                self._hang_up()
                return Turn(**turn)
        return None
