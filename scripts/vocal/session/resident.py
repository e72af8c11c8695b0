"""The session as a process: what its clients may ask, and when it ends."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from vocal.audio.samples import count, silence
from vocal.errors import UsageError, VocalError
from vocal.session import choices, inbox
from vocal.session.links.browser import BrowserLink
from vocal.session.links.device import DeviceLink
from vocal.session.owner import Owner
from vocal.session.server import Call, Handler
from vocal.session.session import Order, Session
from vocal.session.speaking import spoken_form
from vocal.session.wire import Json
from vocal.settings import Settings

log = logging.getLogger(__name__)
_CHECK_EVERY_S = 0.5


class Resident:
    def __init__(self, session: Session, owner: Owner, chosen: Json, vocab: Sequence[str] = ()) -> None:
        """`chosen` is what `choices.of` gave for the command that started the session."""
        self._session, self._stage, self._owner, self._chosen = session, session.stage, owner, chosen
        self._vocab = vocab
        self._hosts: dict[int, Owner] = {}
        self._began_at = self._checked_at = self._warmed_at = time.monotonic()
        self._devices = session.settings.input_device, session.settings.output_device
        self.handlers: dict[str, Handler] = {
            "converse": self._converse,
            "join": self._join,
            "leave": self._part,
            "status": self._status,
            "knows": lambda call: {"knows": call.request["key"] in session.agents},
            "mute": lambda call: self._set_microphone(call, False),
            "unmute": lambda call: self._set_microphone(call, True),
        }

    def _join(self, call: Call) -> Json:
        self._session.join(**call.request["agent"])
        return self._status(call)

    def _part(self, call: Call) -> Json:
        with self._stage.lock:
            if agent := self._session.agents.get(call.request["key"]):
                self._session.leave(agent)
        return self._status(call)

    def _converse(self, call: Call) -> None:
        request, session = call.request, self._session
        settings = choices.resolved(self._chosen, request["choices"])
        words = spoken_form(request["say"], settings)
        if request["say"].strip() and not words:
            call.send({"event": "note", "text": "There is nothing to say in that text."})
        self._use_devices(settings)
        call.on_enter = self._stage.driver.end_turn
        agent = session.join(**request["agent"])
        vocab = [*request["vocab"], *self._vocab]
        is_careful = request.get("is_careful", False)
        order = Order(agent, settings, words, request["say"], request["listens"], vocab, is_careful)
        session.converse(order, call)

    def _use_devices(self, settings: Settings) -> None:
        link, wanted = self._stage.link, (settings.input_device, settings.output_device)
        if wanted == self._devices or not isinstance(link, DeviceLink):
            return

        def switch() -> None:
            try:
                link.switch(*wanted, listens=self._stage.microphone_is_open)
            except VocalError:
                link.switch(*self._devices, listens=self._stage.microphone_is_open)
                raise
            self._devices = wanted

        with self._stage.floor(settings.queue_wait_s):
            self._stage.on_loop(switch)

    def _set_microphone(self, call: Call, is_open: bool) -> Json:
        self._stage.set_microphone(is_open)
        return self._status(call)

    def _status(self, call: Call) -> Json:
        session, stage = self._session, self._stage
        browser = stage.link if isinstance(stage.link, BrowserLink) else None
        awaits_page = bool(browser and not browser.stream)
        is_open = stage.microphone_is_open and not stage.failure and not awaits_page
        return {
            "microphone": "open" if is_open else "closed",
            "muted": stage.driver.machine.muted or not stage.microphone_is_open,
            "owner": self._owner.pid,
            "name": session.settings.agent_name,
            "link": "browser" if browser else "device",
            "awaits_page": awaits_page,
            "projects": [agent.project for agent in list(session.agents.values())],
            "waiting": len(session.inbox.entries),
            "open_s": round(time.monotonic() - self._began_at),
            "problem": stage.failure and stage.failure.message,
        }

    def run(self, tick: Callable[[], None] = lambda: None) -> None:
        """`tick` is called after each block of sound, with the lock held."""

        def each_block() -> None:
            tick()
            self._tick()

        self._session.run(each_block)

    def _tick(self) -> None:
        now, session = time.monotonic(), self._session
        if now - self._checked_at < _CHECK_EVERY_S:
            return
        self._checked_at = now
        if not self._owner.is_alive:
            log.info("Its owner has ended.")
            inbox.erase([entry.name for entry in session.inbox.entries])
            self._stage.stop()
        for agent in list(session.agents.values()):
            if agent.pid and not self._is_alive(agent.pid):
                session.leave(agent)
        is_idle = now - session.last_word_at > session.settings.session_idle_s
        if is_idle and not session.is_ending and not self._stage.driver.is_hearing:
            session.end("I haven't heard from you in a long while, so I'm closing the microphone.")
        if now - self._warmed_at > session.settings.service_idle_s / 2:
            self._warmed_at = now  # The service would unload its models, and be slow to hear a "stop".
            self._beside(lambda: session.screener.transcribe(silence(count(0.5))))

    def _is_alive(self, pid: int) -> bool:
        try:
            self._hosts[pid] = self._hosts.get(pid) or Owner(pid)
        except UsageError:
            return True  # It is in another namespace, as in a sandbox, so there is no telling.
        return self._hosts[pid].is_alive

    def _beside(self, job: Callable[[], object]) -> None:
        def attempt() -> None:
            with suppress(VocalError):
                job()

        threading.Thread(target=attempt, daemon=True).start()
