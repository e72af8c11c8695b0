"""What the page shows of a session, and what its buttons do. The conversation is kept in memory alone."""

import itertools
import time
from collections import deque

from vocal.session.links.browser import BrowserLink
from vocal.session.loop import Loop
from vocal.session.wire import Json
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.result import CUT_NOTE, Turn

MOST_LINES = 200
_MOST_LINE_CHARS = 20_000
_STALLED_S = 1.0


class Board:
    """A subscriber of the loop. Any thread may read it and press its buttons."""

    def __init__(self, loop: Loop, link: BrowserLink | None) -> None:
        self._loop, self.link = loop, link
        self._view = c.View()
        self._lines: deque[Json] = deque(maxlen=MOST_LINES)
        self._revisions = itertools.count(1)
        self._replies: dict[int, Json] = {}
        self._last_heard: Json | None = None
        self._words_so_far = ""
        self._marked = c.Marked()
        loop.subscribers.append(self._on_command)

    def _add(self, who: str, text: str, **details: object) -> Json:
        number = next(self._revisions)
        line = {"id": number, "revision": number, "who": who, "text": text[:_MOST_LINE_CHARS], **details}
        self._lines.append(line | {"at": time.time()})
        return self._lines[-1]

    def _revise(self, line: Json, **details: str) -> None:
        line |= {name: text[:_MOST_LINE_CHARS] for name, text in details.items()}
        line["revision"] = next(self._revisions)

    def _on_command(self, command: c.Command) -> None:
        if isinstance(command, c.Marked | c.Replying | c.Decided):
            self._marked = command if isinstance(command, c.Marked) else c.Marked()
        match command:
            case c.View():
                self._view = command
            case c.WordsSoFar(text):
                self._words_so_far = text
            case c.Dismissed() | c.Ended():
                self._words_so_far = ""
            case c.Said(turn):
                self._on_turn(turn)
            case c.Replying(caller, _, reply) if caller in self._replies:
                self._revise(self._replies[caller], text=reply)
            case c.Replying(caller, project, reply):
                name = f"{self._view.name}, in {project}" if len(self._view.agents) > 1 else self._view.name
                self._replies[caller] = self._add("agent", reply, name=name)
            case c.Replied(caller, spoken, unspoken) if (
                line := self._replies.pop(caller, None)
            ) and unspoken:
                self._revise(line, spoken=spoken, unspoken=unspoken)
            case c.Notice(text):
                self._add("note", text)
            case c.Decided(question, outcome):
                self._add("permission", question, outcome=outcome)

    def _on_turn(self, turn: Turn) -> None:
        if turn.text and turn.arrived == "continuation" and self._last_heard:
            self._revise(self._last_heard, text=turn.text)
        elif turn.text:
            self._last_heard = self._add("you", turn.text)
        if CUT_NOTE in turn.notes:
            self._add(
                "note", "The sound broke off while you were speaking, so the end of that may be missing."
            )
        if turn.failure:
            self._add("note", turn.failure[0])

    def hold(self, is_held: bool) -> None:
        self._loop.post(e.Button(is_held))

    def set_microphone(self, is_open: bool) -> None:
        self._loop.post(r.Microphone(0, is_open))

    def _question(self, shown: c.Shown) -> Json:
        view = self._view
        is_muted = view.is_muted_by_voice or not view.microphone_is_open
        answer = (
            "keyboard"
            if not shown.is_aloud
            else "unmute"
            if is_muted
            else "start"
            if view.is_away
            else "aloud"
        )
        return {"id": shown.id, "text": shown.text, "options": shown.options, "answer": answer}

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
            "questions": [self._question(shown) for shown in view.questions],
            "reading": {"place": marked.place, "text": marked.written[:_MOST_LINE_CHARS]}
            if marked.place
            else None,
            "problem": view.problem,
        }

    @property
    def level(self) -> float:
        """The microphone's latest peak, from 0 to 1."""
        return round(self._loop.sound.level, 4)

    def lines_since(self, revision: int) -> list[Json]:
        return [dict(line) for line in list(self._lines) if line["revision"] > revision]
