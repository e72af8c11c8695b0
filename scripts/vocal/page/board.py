"""What the page shows of a session, and what its buttons do. All of it is kept in memory alone."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakSet

from vocal.page import lines
from vocal.session.ledger import Entry
from vocal.session.links.browser import BrowserLink
from vocal.session.loop import Loop
from vocal.session.wire import Json
from vocal.turn import address, missed
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r

_STALLED_S = 1.0


class Board:
    """A subscriber of the loop. Any thread may read it and press its buttons."""

    def __init__(self, loop: Loop, link: BrowserLink | None) -> None:
        self._loop, self.link = loop, link
        self.lines = lines.Lines()
        self._view, self._marked = c.View(), c.Marked()
        self._words_so_far, self._is_quiet, self._others_until = "", True, 0
        self._recognizing = ThreadPoolExecutor(1, "left-out")
        self._recognized: WeakSet[Entry] = WeakSet()
        loop.subscribers.append(self._on_command)

    def _on_command(self, command: c.Command) -> None:
        self.lines.note(command, self._view)
        match command:
            case c.View():
                self._view = command
            case c.Marked():
                self._marked = command
            case c.Replying() | c.Decided():
                self._marked = c.Marked()
            case c.LeftOut(end=end, is_users=False) if command.reason.is_listed:
                self._others_until = end
            case c.Started():
                self._is_quiet = False
            case c.WordsSoFar(text):
                self._words_so_far = text
            case c.Dismissed() | c.Ended():
                self._words_so_far, self._is_quiet = "", True

    def hold(self, is_held: bool) -> None:
        self._loop.post(e.Button(is_held))

    def set_microphone(self, is_open: bool, then: Callable[[], None]) -> None:
        """`then` is called on the loop's thread, once the view shows the change."""
        self._loop.post(r.Microphone(self._loop.caller(lambda *_: then()), is_open))

    def send(self, start: int, end: int) -> None:
        self._loop.post(r.SendLeftOut(0, start, end))

    def view(self) -> Json:
        view, marked = self._view, self._marked
        is_stalled = self.link and self.link.quiet_s > _STALLED_S
        return {
            "state": "away" if is_stalled else view.state,
            "link": "browser" if self.link else "device",
            "name": view.name,
            "projects": view.projects,
            "microphoneIsOpen": view.microphone_is_open,
            "isMutedByVoice": view.is_muted_by_voice,
            "wordsSoFar": self._words_so_far,
            "waiting": view.waiting,
            "questions": [
                {"id": one.id, "text": one.text, "options": lines.options(one), "isAloud": one.is_aloud}
                for one in view.questions
            ],
            "reading": {"place": marked.place, "text": marked.written[: lines.MOST_CHARS]}
            if marked.place
            else None,
            "problem": view.problem,
        }

    def left_out(self) -> list[Json]:
        """Read from the ledger each time, so that no copy outlives its minute.

        Of talk that is surely other people's there is only the latest, or a radio would fill the page.
        """
        kept = [(one, one.left_out) for one in self._loop.ear.ledger.entries if one.left_out]
        rows = []
        for entry, speech in kept:
            # The latest grows while the speech goes on, and a turn under way needs the recogniser first.
            is_due = self._is_quiet or (entry is not kept[-1][0] and self._view.state != "hearing")
            if is_due and entry not in self._recognized:
                self._recognized.add(entry)
                self._recognizing.submit(self._loop.ear.ledger.find_words, entry)
            if speech.is_users or speech.is_told or speech.end >= self._others_until:
                why = missed.why(speech.reason, address.proper(self._view.name))
                place = [speech.start, speech.end]
                rows.append({"place": place, "why": why, "isUsers": speech.is_users, "text": entry.text})
        return rows

    @property
    def level(self) -> float:
        """The microphone's latest peak, from 0 to 1."""
        return round(self._loop.sound.level, 4)
