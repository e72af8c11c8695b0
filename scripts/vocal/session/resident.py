"""The session as a process: what its socket's clients may ask, what it keeps on disk, and when it ends."""

import dataclasses
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Protocol

from vocal.audio.samples import count, silence
from vocal.errors import UsageError, VocalError
from vocal.hearing.utterance import Names, Recognizer
from vocal.providers import recognizers, registry
from vocal.providers.base import Synthesizer, Transcriber
from vocal.session import alone, choices, differences, inbox, room_lock
from vocal.session.device_sound import DeviceSound
from vocal.session.loop import Loop, Setup
from vocal.session.owner import Owner
from vocal.session.recording import encoded
from vocal.session.server import Call, Handler
from vocal.session.speaking import spoken_form
from vocal.session.wire import Json
from vocal.settings import Settings, preferences
from vocal.text.clauses import clauses
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.result import Turn
from vocal.turn.rules import Rules
from vocal.turn.waiting import Entry

log = logging.getLogger(__name__)
_CHECK_EVERY_S = 0.5
_USUAL_WPM = 175


class Engines(Protocol):
    def synthesizer(self, settings: Settings) -> Synthesizer: ...

    def transcriber(self, settings: Settings) -> Transcriber: ...


def rules_for(settings: Settings) -> Rules:
    rate = registry.provider("tts", settings).options.get("rate")
    rate_wpm = (getattr(settings, rate) or _USUAL_WPM) if rate else None
    return Rules.of(
        settings, billed=registry.provider("stt", settings).remote, stays_open=True, rate_wpm=rate_wpm
    )


def setup_for(engines: Engines, settings: Settings, names: Callable[[], Names]) -> Setup:
    """It may load a model, so it is not for the loop's thread."""
    is_remote = registry.provider("stt", settings).remote
    screener = engines.transcriber(choices.local(settings)) if is_remote else None
    recognizer = Recognizer(engines.transcriber(settings), names, screener)
    return Setup(
        recognizer, lambda rate: engines.synthesizer(registry.with_options("tts", settings, rate=rate))
    )


class Resident:
    def __init__(
        self, loop: Loop, engines: Engines, owner: Owner, chosen: Json, vocab: Sequence[str] = ()
    ) -> None:
        """`chosen` is what `choices.of` gave for the command that started the session."""
        self.loop, self.engines, self._owner, self._chosen, self._vocab = loop, engines, owner, chosen, vocab
        self.settings = choices.resolved(chosen, chosen)
        """The session's own. A turn's flags end with the turn."""
        self.aliases: dict[object, str] = {}
        """A host gives its conversation a new id when that is cleared. The agent keeps its first."""
        self.folders: dict[str, Path] = {}
        self._hosts: dict[int, Owner] = {}
        self._latest: tuple[Path, str, bool] | None = None
        """What `configure` was last given."""
        self._began_at = time.monotonic()
        self._has_exited = threading.Event()
        self._disk, self._queueing = ThreadPoolExecutor(1, "disk"), ThreadPoolExecutor(1, "room")
        self._room = ExitStack()
        loop.subscribers.append(self._on_command)
        self.handlers: dict[str, Handler] = {
            "converse": self._converse,
            "join": self._join,
            "leave": lambda call: self._then_status(call, r.Leave(call.number, call.request["key"])),
            "status": self._status,
            "settings": lambda call: differences.described(choices.resolved(chosen, chosen)),
            "heard": lambda call: {"utterances": self.loop.ear.ledger.listing()},
            "knows": lambda call: {"knows": self.agent(call.request["key"]) is not None},
            "mute": lambda call: self._then_status(call, r.Microphone(call.number, is_open=False)),
            "unmute": lambda call: self._then_status(call, r.Microphone(call.number, is_open=True)),
            "subscribe": self._subscribe,
        }

    @property
    def view(self) -> c.View:
        return self.loop.core.view

    def agent(self, key: object) -> tuple[str, str, int | None] | None:
        key = self.aliases.get(key, key)
        return next((agent for agent in self.view.agents if agent[0] == key), None)

    def run(self) -> None:
        for work in (self._watch, self._keep_warm, self._follow_saves):
            threading.Thread(target=work, daemon=True).start()
        try:
            while not self._has_exited.is_set():
                self.loop.step()
            time.sleep(self.loop.sound.speaker.latency_s + 0.1)  # Its last words are still in the buffer.
        finally:
            self.loop.handle(r.Quit(0))
            self._disk.submit(inbox.mark_hearing, False).result()

    def _on_command(self, command: c.Command) -> None:
        match command:
            case c.Store(entry):
                self._disk.submit(inbox.store, entry)
            case c.Erase(names):
                self._disk.submit(inbox.erase, names)
            case c.MarkHearing(is_hearing):
                self._disk.submit(inbox.mark_hearing, is_hearing)
            case c.Room.TAKE:
                self._queueing.submit(self._take_room)
            case c.Room.LEAVE:
                self._queueing.submit(self._room.close)
            case c.Exit(cuts_speech):
                if cuts_speech:
                    kept = Turn(failure=self.loop.ear.rescue())
                    self._disk.submit(inbox.store, Entry(f"{time.time_ns():020}.said", None, kept))
                self._has_exited.set()

    def _take_room(self) -> None:
        with suppress(OSError):  # With a full disk there is no queue, and the session still has to speak.
            self._room.enter_context(room_lock.held(float("inf")))
        self.loop.post(e.RoomTaken())

    def _joined(self, call: Call) -> str:
        agent = call.request["agent"]
        key: str = self.aliases.get(agent["key"], agent["key"])
        self.folders[key] = Path(agent["folder"])
        call.ask(r.Join(call.number, key, agent["project"], agent["pid"]))
        return key

    def _join(self, call: Call) -> Json:
        self._joined(call)
        return self._status(call)

    def _converse(self, call: Call) -> None:
        request = call.request
        settings, reply = choices.resolved(self._chosen, request["choices"]), request["say"]
        words = " ".join(clauses(spoken_form(reply, settings)))
        if reply.strip() and not words:
            call.tell({"event": "note", "text": "There is nothing to say in that text."})
        sound, wanted = self.loop.sound, (settings.input_device, settings.output_device)
        if isinstance(sound, DeviceSound) and wanted != (sound.devices.input, sound.devices.output):
            sound.change(input=wanted[0], output=wanted[1]).result()
        key, folder = self._joined(call), Path(request["agent"]["folder"])
        names = alone.names(settings, [*request["vocab"], *self._vocab], folder, reply)
        is_careful = request.get("is_careful", False)
        self.configure(folder, reply, is_careful=is_careful, known=(settings, names))
        rules = dataclasses.replace(rules_for(settings), is_careful=is_careful)
        converse = r.Converse(call.number, key, rules, words, reply, request["listens"])
        answer = call.ask(converse, setup_for(self.engines, settings, names))
        if not answer:
            raise VocalError("This agent has left the session.", "Run `vocal session start`.")
        if words:
            self._disk.submit(room_lock.record_said, words)
        call.hand_over(answer)

    def configure(
        self,
        folder: Path,
        reply: str,
        *,
        is_careful: bool = False,
        known: tuple[Settings, Callable[[], Names]] | None = None,
    ) -> None:
        """Between turns, go by the preferences as they are now, and expect the names of the latest agent."""
        self._latest = folder, reply, is_careful
        self.settings = settings = choices.resolved(self._chosen, self._chosen)
        is_known = known and known[0].stt_provider == settings.stt_provider
        names = known[1] if known and is_known else alone.names(settings, self._vocab, folder, reply)
        self.loop.setups[0] = setup_for(self.engines, settings, names)
        self.loop.post(r.Configure(0, dataclasses.replace(rules_for(settings), is_careful=is_careful)))

    def _follow_saves(self) -> None:
        """A saved name or voice must not wait for a turn, which may be hours away."""
        seen_at = None
        while not self._has_exited.wait(_CHECK_EVERY_S):
            try:
                path = preferences.path()
                if not self.folders or seen_at == (saved_at := path.exists() and path.stat().st_mtime_ns):
                    continue
                seen_at = saved_at
                if choices.resolved(self._chosen, self._chosen) != self.settings:
                    folder, reply, is_careful = self._latest or ([*self.folders.values()][-1], "", False)
                    self.configure(folder, reply, is_careful=is_careful)
            except (VocalError, OSError) as error:
                log.warning("The session goes on with the settings that it has. %s", error)

    def _subscribe(self, call: Call) -> None:
        def pass_on(command: c.Command) -> None:
            if isinstance(command, c.News):
                call.messages.put(encoded(command))

        call.tell(encoded(self.view))
        with self.loop.subscribed(pass_on):
            call.wait()

    def _then_status(self, call: Call, request: r.Request) -> Json:
        call.ask(request)
        return self._status(call)

    def _status(self, call: Call) -> Json:
        view = self.view
        is_lost = view.state == "failed" or view.is_away
        return {
            "microphone": "open" if view.microphone_is_open and not is_lost else "closed",
            "no_signal": view.state == "no signal",
            "muted": view.is_muted_by_voice or not view.microphone_is_open,
            "owner": self._owner.pid,
            "name": view.name,
            "link": "device" if isinstance(self.loop.sound, DeviceSound) else "browser",
            "awaits_page": view.is_away,
            "projects": view.projects,
            "with_messages": sum(agent.is_direct for agent in list(self.loop.core.agents.values())),
            "waiting": view.waiting,
            "open_s": round(time.monotonic() - self._began_at),
            "problem": view.problem,
            "larger_model": recognizers.outlook(self.settings)
            if self.settings.stt_provider == "local"
            else None,
        }

    def _watch(self) -> None:
        while not self._has_exited.wait(_CHECK_EVERY_S):
            if not self._owner.is_alive:
                log.info("Its owner has ended.")
                self.loop.post(r.Quit(0, forgets=True))
            for key, _, pid in self.view.agents:
                if pid and not self._is_alive(pid):
                    self.loop.post(r.Leave(0, key))

    def _is_alive(self, pid: int) -> bool:
        try:
            self._hosts[pid] = self._hosts.get(pid) or Owner(pid)
        except UsageError:
            return True  # It is in another namespace, as in a sandbox, so there is no telling.
        return self._hosts[pid].is_alive

    def _keep_warm(self) -> None:
        """The service would unload its models, and be slow to hear a "stop"."""
        while not self._has_exited.wait(self.settings.service_idle_s / 2):
            with suppress(VocalError):
                self.engines.transcriber(choices.local(self.settings)).transcribe(silence(count(0.5)))
