"""The session's end of a window's connection. One thread takes the mod's messages and the core's in turn."""

import queue
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from vocal.errors import VocalError
from vocal.hearing.utterance import Expected
from vocal.host.window import Window
from vocal.session import choices
from vocal.session.loop import Setup
from vocal.session.resident import Resident, rules_for, setup_for
from vocal.session.server import Call
from vocal.session.wire import Json
from vocal.text.clauses import clauses, has_words
from vocal.text.folders import Folders
from vocal.text.speakable import speakable
from vocal.text.streamed import sentences
from vocal.turn import commands as c
from vocal.turn import requests as r
from vocal.turn.rules import Rules

_MOST_REPLY_CHARS = 100_000


class Bridge:
    def __init__(self, resident: Resident, call: Call, key: str) -> None:
        self._resident, self._loop, self._call, self._key = resident, resident.loop, call, key
        self._folder = Path(call.request["agent"]["folder"])
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._host: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._callers: set[int] = set()
        self._pending: Json | None = None
        self._written = ""
        self._window = Window(key, self, call.tell, self._folder)

    @property
    def rules(self) -> Rules:
        return rules_for(self._resident.settings)

    @property
    def uses_converse(self) -> bool:
        return self._window.uses_converse

    def caller(self, *, is_guarded: bool = False) -> int:
        number = self._loop.caller(lambda *answer: self._jobs.put(partial(self._window.answered, *answer)))
        self._callers.add(number)
        if is_guarded:
            self._loop.setups[number] = self._guarded()
        return number

    def _guarded(self) -> Setup:
        settings = choices.local(self._resident.settings)
        return setup_for(self._resident.engines, settings, Expected)

    @property
    def submitted(self) -> str:
        return self._window.submitted

    def post(self, request: r.Request) -> None:
        if isinstance(request, r.HangUp):
            self._callers.discard(request.caller)
        self._loop.post(request)

    def take(self, message: Json) -> None:
        """From the host, on any thread. An empty message is the end."""
        if message.get("event") in ("dialog", "progress", "commands"):  # These must not end a reply's text.
            self._jobs.put(partial(self._window.host, message))
        else:
            self._host.put(message)

    def _on_command(self, command: c.Command) -> None:
        if isinstance(command, c.View | c.WordsSoFar | c.Halt | c.Fetching | c.Notice):
            self._jobs.put(partial(self._window.news, command))
        elif isinstance(command, c.Exit):
            self._jobs.put(None)

    def _pieces(self, message: Json) -> Iterator[str]:
        while message.get("event") == "text":
            if len(self._written) < _MOST_REPLY_CHARS:
                self._written += message["text"]
                yield message["text"]
            message = self._host.get()
        self._pending = message

    def _read_host(self) -> None:
        """Text is cut into sentences here, in order with whatever else the host says."""
        window = self._window
        while message := self._host.get():
            self._written, self._pending, folders = "", message, Folders()
            for sentence in sentences(self._pieces(message)):
                words = speakable(sentence.strip(), self._resident.settings.pronunciations, folders=folders)
                if has_words(words):
                    self._jobs.put(partial(window.sentence, " ".join(clauses(words)), self._written))
            if not (message := self._pending):
                break
            if message["event"] != "step":
                self._jobs.put(partial(window.host, message))
                continue
            self._jobs.put(partial(window.step, self._written, is_final=message["is_final"]))
            if message["is_final"]:  # The names in a reply are likely in its answer.
                self._jobs.put(partial(self._expect, self._written))
        self._jobs.put(None)

    def _expect(self, reply: str) -> None:
        try:
            self._resident.configure(self._folder, reply)
        except VocalError as error:  # A preference was mistyped, and the session goes on with what it has.
            self._call.tell({"event": "log", "text": f"{error.message} {error.fix}"})

    def _end_with_call(self) -> None:
        self._call.is_gone.wait()
        self.take({})

    def run(self) -> None:
        call = self._call
        call.on_message = self.take
        threading.Thread(target=self._read_host, daemon=True).start()
        threading.Thread(target=self._end_with_call, daemon=True).start()
        self.post(r.Report(0, self._key, "direct"))
        call.tell({"event": "ready"})
        try:
            with self._loop.subscribed(self._on_command):
                self._window.news(self._resident.view)
                while job := self._jobs.get():
                    job()
        finally:
            for number in list(self._callers):
                self.post(r.HangUp(number))
            self.post(r.Report(0, self._key, "indirect"))


class Bridges:
    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self.open: dict[str, Bridge] = {}

    def attach(self, call: Call) -> Json:
        resident = self._resident
        if (agent := resident.agent(call.request["agent"]["key"])) and agent[0] not in self.open:
            self.open[agent[0]] = bridge = Bridge(resident, call, agent[0])
            if call.request["greets"]:
                bridge.post(r.Announce(0, "Vocal mode on."))
            try:
                bridge.run()
            finally:
                del self.open[agent[0]]
        return {"ended": True}
