"""An office in software: the real loop, models and window, with a room and a host that take no time."""

import re
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from vocal.audio.microphone import muted
from vocal.audio.samples import SPEECH_RATE_HZ, Samples
from vocal.hearing.utterance import Expected, Recognizer
from vocal.hearing.voice.matching import Matching
from vocal.host import dialogs, tools
from vocal.host.window import REPLACES_NOTE, Window
from vocal.providers.base import Synthesizer, Transcriber
from vocal.session import alone
from vocal.session.conversation import KEY
from vocal.session.learning import Learning
from vocal.session.loop import Loop, Setup
from vocal.session.resident import rules_for
from vocal.session.sound import LinkSound
from vocal.session.wire import Json
from vocal.settings import Settings
from vocal.text.streamed import sentences
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.result import failure_of
from vocal_bench.acoustics import Acoustics
from vocal_bench.day.scenes import Command
from vocal_bench.day.tally import Message
from vocal_bench.simulated_room import SimulatedRoom

_SPEAKERS = Acoustics(reverb_s=0.4)
_THINKING_S, _SLEEP_S = 1.0, 3600.0


class SimulatedOffice(ExitStack):
    """It does for the window what hooks/mod.js, the hooks and Claude Code do."""

    def __init__(self, settings: Settings, recognizer: Transcriber, voice: Synthesizer, folder: Path) -> None:
        super().__init__()
        self.rules, self._folder, self._room = rules_for(settings), folder, SimulatedRoom()
        self._seat, self._slept_s, self.told_at_s = 0, 0.0, -1.0
        self._setup = Setup(Recognizer(recognizer, alone.names(settings, repo=folder)), lambda rate: voice)
        loop = Loop(
            e.Opening(self.rules, failure_of(muted())),
            LinkSound(self._room),
            replace(self._setup, matching=Matching(lambda: f"seat {self._seat}")),
            uptime_s=lambda: self.now_s + self._slept_s,
        )
        self.loop = self.enter_context(loop)
        Learning(loop, {KEY: folder})
        self._jobs: deque[Callable[[], None]] = deque()
        self._given: list[Message] = []
        self._queued: list[Message] = []
        self._hook = 0
        self.is_asked = self.is_running = self._has_turn = False
        for request in (r.Join(0, KEY), r.Report(0, KEY, "direct")):
            self.post(request)
        self._window = Window(KEY, self, lambda order: self._jobs.append(partial(self._obey, order)), folder)
        loop.subscribers.append(self._pass_on)
        self._ask_model()

    @property
    def now_s(self) -> float:
        return self._room.now_s

    @property
    def state(self) -> str:
        return self.loop.core.view.state

    def post(self, request: r.Request) -> None:
        self.loop.post(request)

    def caller(self, *, is_guarded: bool = False) -> int:
        return self._listen(lambda *answer: self._window.answered(*answer))

    def _listen(self, then: Callable[[int, Json], None]) -> int:
        return self.loop.caller(lambda *answer: self._jobs.append(partial(then, *answer)))

    def _pass_on(self, command: c.Command) -> None:
        if command is c.Cue.LEFT_OUT:
            self.told_at_s = self.now_s
        if isinstance(command, c.View | c.WordsSoFar | c.Halt):
            self._jobs.append(partial(self._window.news, command))

    def wait(self, seconds: float) -> None:
        until_s = self.now_s + seconds
        while self.now_s < until_s:
            self.loop.step()
            while self._jobs:
                self._jobs.popleft()()

    def play(self, sound: Samples) -> None:
        self._room.say(sound)
        self.wait(len(sound) / SPEECH_RATE_HZ)

    def _obey(self, order: Json) -> None:
        if order["event"] == "submit":
            replaced = re.search(f"{REPLACES_NOTE}(.*)", order["note"])
            self._queued.append(Message(self.now_s, order["text"], replaced[1] if replaced else ""))
            if not self._has_turn:
                self._ask_model()
        elif order["event"] == "abort" and self._has_turn:
            was_running = self.is_running
            self._end_turn("aborted")
            if order["kills"] and was_running:
                self._window.host({"event": "killed", "command": "make build", "ok": True})
            if order["kills"]:
                self._window.host({"event": "halted"})

    def _ask_model(self) -> None:
        """Words that came during a step enter the conversation after it."""
        if not self._has_turn:
            self._window.host({"event": "turn"})
        self._given += self._queued
        if self._queued:
            self._window.host({"event": "submitted", "ok": True})
        self._queued, self._has_turn, self.is_asked, self.is_running = [], True, True, False

    def _end_turn(self, reason: str) -> None:
        self._hang_up()
        self._has_turn = self.is_asked = self.is_running = False
        self._window.host({"event": "complete", "reason": reason})
        if self._queued:
            self._ask_model()

    def _hang_up(self) -> None:
        if self._hook:
            self.post(r.HangUp(self._hook))
        self._hook = 0

    def _call_hook(
        self, request: Callable[[int], r.Request], then: Callable[[Json], None], setup: Setup | None = None
    ) -> None:
        def answered(caller: int, answer: Json) -> None:
            if self._hook == caller:
                self._hang_up()
                then(answer)

        self._hook = number = self._listen(answered)
        if setup:
            self.loop.setups[number] = setup
        self.post(request(number))

    def reply(self, text: str) -> None:
        self.is_asked = False
        for sentence in sentences([text]):
            self._window.sentence(sentence.strip(), text)
        self._window.step(text, is_final=True)
        self._call_hook(lambda hook: r.BeforeRest(hook, KEY), lambda _: self._end_turn("answered"))

    def fail(self) -> None:
        self._window.host({"event": "failed", "kind": "overloaded"})
        self._end_turn("error")

    def _use_tool(self, then: Callable[[], None]) -> None:
        self.is_asked = False
        self._window.step("", is_final=False)
        self._call_hook(
            lambda hook: r.BeforeTool(hook, KEY),
            lambda answer: self._ask_model() if answer["waiting"] else then(),
        )

    def _start(self) -> None:
        self.is_running = True

    def _ask_user(self, command: Command) -> None:
        request = tools.request("Bash", {"command": command}, str(self._folder), {})
        question = dialogs.permission(request)
        recognizer = replace(self._setup.recognizer, names=lambda: Expected(dialogs.terms(question)))
        self._call_hook(
            lambda hook: r.Ask(hook, KEY, question, self.rules),
            lambda answer: self._start() if answer.get("consent") else self._ask_model(),
            replace(self._setup, recognizer=recognizer),
        )

    def run(self, command: Command) -> None:
        self._use_tool(self._start if command == "make build" else partial(self._ask_user, command))

    def finish(self) -> None:
        if self.is_running:
            self._ask_model()

    def messages(self) -> list[Message]:
        allowed: list[bool] = []
        while not allowed:
            self.wait(_THINKING_S if self.is_asked else 0.02)
            if self.is_asked:
                self._use_tool(lambda: allowed.append(True))
        self._ask_model()
        given, self._given = self._given, []
        return given

    def press_keys(self) -> None:
        self._end_turn("aborted")
        self._ask_model()

    def sleep(self) -> None:
        self.loop.post(e.SoundChanged(e.Sound.LOST))
        self._slept_s += _SLEEP_S
        self.loop.post(e.SoundChanged(e.Sound.NEW))
        self.wait(1)

    def move(self, seat: int) -> None:
        self._seat = seat
        self._room.change(None if seat % 2 else _SPEAKERS)
        self.loop.post(e.SoundChanged(e.Sound.NEW))
        self.wait(1)
