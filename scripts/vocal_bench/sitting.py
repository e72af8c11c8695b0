"""A session's turns in a simulated room, with the real detector, cancellers and recogniser."""

import functools
from collections.abc import Generator
from dataclasses import replace
from typing import Any

from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples, join, resampled
from vocal.hearing.utterance import Expected, Recognizer
from vocal.hearing.voice import encoder
from vocal.hearing.voice.matching import Matching
from vocal.host import dialogs
from vocal.providers.base import Synthesizer, Transcriber
from vocal.session.conversation import KEY, Conversation
from vocal.session.loop import Caller, Setup
from vocal.session.sound import LinkSound
from vocal.turn.commands import Command, Said
from vocal.turn.requests import Ask, Question, Settle
from vocal.turn.result import Turn
from vocal.turn.rules import Rules
from vocal.turn.stage import Phase
from vocal_bench.simulated_room import SimulatedRoom


class Recorded:
    """A voice that makes each text once."""

    def __init__(self, voice: Synthesizer) -> None:
        self._voice = voice
        self.say = functools.cache(lambda text: join(resampled(voice.stream(text), SPEECH_RATE_HZ)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._voice, name)

    def stream(self, text: str) -> Generator[Audio, None, None]:
        yield Audio(self.say(text), SPEECH_RATE_HZ)


class Sitting(Conversation):
    def __init__(
        self,
        room: SimulatedRoom,
        engine: Transcriber,
        voice: Synthesizer,
        rules: Rules | None = None,
    ) -> None:
        """It keeps the user's voice in the data folder."""
        rules = rules or Rules(agent_name="Claude", max_wait_s=2, cues=True)
        self.room, self.sound = room, LinkSound(room)
        matching = Matching(lambda: "simulated")
        super().__init__(self.sound, rules, Setup(Recognizer(engine), lambda rate: voice, matching=matching))

    def __enter__(self) -> "Sitting":
        encoder.load()  # A run must not depend on whether the encoder is ready for its first words.
        super().__enter__()
        return self

    def settle(self) -> None:
        self.loop.handle(Settle(0))

    def reply(self, text: str = "") -> Turn:
        self.room.sounding.clear()
        return self.turn(text)

    def between(self, seconds: float) -> list[Turn]:
        """What is delivered while the agent works."""
        until_s, turns = self.room.now_s + seconds, []
        self.collect()
        while self.room.now_s < until_s or self.is_hearing:
            if turn := self.step():
                turns.append(turn)
                self.collect()
        return [*turns, *filter(None, [self.result()])]

    def answer(self, samples: Samples, after_s: float, reply: str = "") -> Turn:
        """The whole of what the agent is given for a turn, with any continuation."""
        self.room.say(samples, after_s)
        until_s = self.room.now_s + after_s + len(samples) / SPEECH_RATE_HZ + 2
        turn = self.reply(reply)
        for more in self.between(until_s - self.room.now_s):
            turn.text = more.text if more.arrived == "continuation" else f"{turn.text} {more.text}".strip()
        self.settle()
        return turn

    def permit(self, question: Question, *answers: Samples) -> tuple[bool | None, str]:
        """Whether the answers, one for each time that it listens, allow or refuse. And their words."""
        seen: list[Command] = []
        own = self.loop.setups[0]
        recognizer = replace(own.recognizer, names=lambda: Expected(dialogs.terms(question)))
        self._hang_up()
        self.loop.subscribers.append(note := seen.append)
        with Caller(self.loop) as hook:
            hook.send(Ask(hook.number, KEY, question, self.floor.rules), replace(own, recognizer=recognizer))
            for samples in answers:
                while hook.messages.empty() and self.floor.phase is not Phase.LISTENING:
                    self.step()
                self.room.say(samples, 0.5)
                until_s = self.room.now_s + len(samples) / SPEECH_RATE_HZ + 4
                while hook.messages.empty() and (self.room.now_s < until_s or self.is_hearing):
                    self.step()
            verdict = None if hook.messages.empty() else hook.messages.get().get("consent")
        self.loop.subscribers.remove(note)
        return verdict, " ".join(one.turn.raw_text for one in seen if isinstance(one, Said))
