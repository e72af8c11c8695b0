"""The conversation as the page's lines. It is kept in memory alone."""

import itertools
import time
from collections import deque

from vocal.session.wire import Json
from vocal.turn import commands as c
from vocal.turn.result import CUT_NOTE, Turn

MOST_LINES = 200
MOST_CHARS = 20_000
_CUT_OFF = "The sound broke off while you were speaking, so the end of that may be missing."


def options(shown: c.Shown) -> list[Json]:
    described = itertools.zip_longest(shown.options, shown.descriptions, fillvalue="")
    return [{"label": label, "description": description} for label, description in described]


class Lines:
    """The loop writes it, and any thread may read it. A line that changes gets a new revision."""

    def __init__(self) -> None:
        self._lines: deque[Json] = deque(maxlen=MOST_LINES)
        self._revisions = itertools.count(1)

    def since(self, revision: int) -> list[Json]:
        return [dict(line) for line in list(self._lines) if line["revision"] > revision]

    def _add(self, who: str, text: str, **details: object) -> None:
        number = next(self._revisions)
        line = {"id": number, "revision": number, "who": who, "text": text[:MOST_CHARS], "at": time.time()}
        self._lines.append(line | details)

    def _latest(self, **details: object) -> Json | None:
        return next((line for line in reversed(self._lines) if details.items() <= line.items()), None)

    def _revise(self, line: Json, **details: str) -> None:
        cut = {name: text[:MOST_CHARS] for name, text in details.items()}
        line |= cut | {"revision": next(self._revisions)}

    def note(self, command: c.Command, view: c.View) -> None:
        """`view` is the one that held before the command."""
        match command:
            case c.Said(turn):
                self._note_turn(turn)
            case c.Scratched(text) if line := self._latest(who="you", text=text[:MOST_CHARS]):
                self._revise(line, outcome="scratched")
            case c.Replying(caller, _, reply) if line := self._latest(who="agent", caller=caller):
                self._revise(line, text=reply)
            case c.Replying(caller, project, reply):
                name = f"{view.name}, in {project}" if len(view.agents) > 1 else view.name
                self._add("agent", reply, name=name, caller=caller)
            case c.Replied(caller, spoken, unspoken) if unspoken and (
                line := self._latest(who="agent", caller=caller)
            ):
                self._revise(line, spoken=spoken, unspoken=unspoken)
            case c.Decided(caller, _, outcome) if line := self._latest(caller=caller, outcome="keyboard"):
                self._revise(line, outcome=outcome)
            case c.Decided(caller, question, outcome, choice):
                offered = next((options(one) for one in view.questions if one.id == caller), [])
                self._add(
                    "permission", question, caller=caller, outcome=outcome, options=offered, choice=choice
                )

    def _note_turn(self, turn: Turn) -> None:
        if turn.text and turn.arrived == "continuation" and (line := self._latest(who="you")):
            self._revise(line, text=turn.text)
        elif turn.text:
            self._add("you", turn.text)
        if CUT_NOTE in turn.notes:
            self._add("note", _CUT_OFF)
        if turn.failure:
            self._add("note", turn.failure[0])
