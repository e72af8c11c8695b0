"""Better words for an utterance that has gone out: from a second listen. And the words that it teaches."""

from dataclasses import replace

from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn.commands import Command
from vocal.turn.result import Turn
from vocal.turn.waiting import Waiting
from vocal.vocabulary import teaching

_LONGEST_HOLD_S = 2.5
"""For a second listen, from when the words went out. The careful wait covers over half of it."""
_NOTE = "corrected: the words that these replace were misheard."


class Corrections:
    def __init__(self, waiting: Waiting, out: list[Command], *, relistens: bool) -> None:
        self._waiting, self._out, self._relistens = waiting, out, relistens
        self._open: tuple[str, float] | None = None
        """The entry that is being heard again, and until when that is waited for."""

    def holds(self, now: float) -> bool:
        return self._open is not None and now < self._open[1]

    def withdraw(self) -> None:
        self._open = None

    def add(self, key: str | None, turn: Turn, now: float) -> str:
        """Pass an utterance on, as it was said. Gives anything that vocal should say about it."""
        last, is_rest = self._waiting.last, turn.arrived == "continuation"
        before = last.turn if last else Turn()
        said = " ".join(turn.raw_text.split()[len(before.raw_text.split()) :]) if is_rest else turn.raw_text
        if not turn.is_user or not (lesson := teaching.teach(said, before.text)):
            self._waiting.add(key, turn)
            if self._relistens and (entry := self._waiting.last) and not turn.halts:
                self._open = entry.name, now + _LONGEST_HOLD_S
                self._out.append(c.Relisten(entry.name, turn.raw_text))
            return ""
        self._out += [c.Learn(key, lesson.terms)] * bool(lesson.terms)
        if not lesson.is_only_for_vocal:
            self._waiting.add(key, turn)
        return lesson.acknowledgement

    def take(self, found: e.Relistened, now: float) -> None:
        """Once the agent may have acted on the first words, they stand."""
        last = self._waiting.last
        if not self._open or found.name != self._open[0]:
            return
        if found.text and self.holds(now) and last and last.name == found.name:
            better = replace(last.turn, text=found.text, raw_text=found.raw_text, arrived="continuation")
            self._waiting.add(last.agent, replace(better, notes=[*last.turn.notes, _NOTE]))
        self._open = None
