"""The page's real server in front of the real core, which a test drives with made-up events."""

import threading
from contextlib import nullcontext
from types import SimpleNamespace

from support.desk import Desk
from vocal.page.board import Board
from vocal.page.server import PageServer
from vocal.session.ledger import Ledger
from vocal.session.links.browser import HEADER, BrowserLink, Flag
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r


class _NotingLink(BrowserLink):
    def __init__(self, received):
        super().__init__()
        self._received = received

    def exchange(self, frame):
        answer = super().exchange(frame)
        is_held = HEADER.unpack_from(frame)[2] & Flag.HELD
        self._received.append("held" if is_held else "sound" if frame[HEADER.size :] else "shut")
        return answer


class ScriptedSession(Desk):
    """Use it in a `with`. `received` has the kind of each block from the page, and each "mute" or "unmute".

    The page's sound is not heard: `say` stands for it. With `link="device"` the page has no sound at all.
    """

    def __init__(self, folder, link="browser", **settings):
        self._lock, self._tester = threading.RLock(), threading.current_thread()
        super().__init__(folder, **settings)
        self.received, self.recognized, self._is_over = [], [], False
        self._link = _NotingLink(self.received) if link == "browser" else None
        self._ledger = Ledger(self._words_of)
        self.subscribers.append(self._keep_ledger)
        loop = SimpleNamespace(
            subscribers=self.subscribers,
            post=self._from_page,
            caller=self._caller,
            sound=SimpleNamespace(level=0.0),
            ear=SimpleNamespace(ledger=self._ledger),
        )
        self._server = PageServer(Board(loop, self._link))

    def __enter__(self):
        self.agent()
        address = self._server.open(0)
        self.port, self.token = address["port"], address["token"]
        if self._link:
            self.post(e.SoundChanged(e.Sound.AWAY))
            threading.Thread(target=self._read_link, daemon=True).start()
        return self

    def __exit__(self, *_):
        """As `vocal session stop` does."""
        self._is_over = True
        self.post(r.Quit(0))
        self._server.__exit__()

    def post(self, *events):
        """A hook's thread takes no lock, since it only runs while the thread that has it waits."""
        with self._lock if threading.current_thread() is self._tester else nullcontext():
            for tick in (event for event in events if isinstance(event, e.Tick)):
                self._ledger.tick(tick.elapsed_s)
            super().post(*events)

    def _from_page(self, event):
        with self._lock:
            if isinstance(event, r.Microphone):
                self.received.append("unmute" if event.is_open else "mute")
            self.post(event)

    def _caller(self, answered):
        number = next(self.numbers)
        self.jobs[number] = SimpleNamespace(told=lambda message: answered(number, message))
        return number

    def _read_link(self):
        was_away, was_held = True, False
        while not self._is_over:
            block = self._link.read()
            if block.is_away != was_away:
                was_away = block.is_away
                self._from_page(e.SoundChanged(e.Sound.AWAY if was_away else e.Sound.OPEN))
            if len(block.samples) and block.is_held != was_held:
                self._from_page(e.Button(was_held := block.is_held))

    def _keep_ledger(self, command):
        """Words stand for the sound."""
        if isinstance(command, c.Recall):
            self._ledger.take(command.starts)
        elif isinstance(command, c.LeftOut) and command.reason.is_listed:
            self._ledger.left_out(command, self._said_between)

    def _said_between(self, start, end):
        return [words for (_, words), (began, ended) in self.places.items() if start < ended and began < end]

    def _words_of(self, said):
        self.recognized += said
        return e.Finished(text=" ".join(said))

    @property
    def is_held(self):
        return self.core.turns.floor.endpointer.is_held

    def show(self, *commands):
        """As if the core had given them."""
        for command in commands:
            for subscriber in self.subscribers:
                subscriber(command)
