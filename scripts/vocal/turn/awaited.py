"""The transcript that has been asked for: whether an answer is stale, and how much speech it covers."""

from vocal.audio.samples import count
from vocal.turn import commands as c
from vocal.turn.endpoint import Endpointer

_JUDGED_AFTER = count(2.3)
"""So much speech tells whose it is and whom it is for, though it has not paused."""


class AwaitedWords:
    def __init__(self, endpointer: Endpointer) -> None:
        self._endpointer = endpointer
        self.is_open = False
        self.asked_at = self._asked_voiced = self._ticket = 0

    def begin(self) -> None:
        """New speech has started."""
        self.asked_at, self._asked_voiced = self._endpointer.position - 1, 0

    def ask(self, *, screens: bool) -> c.Transcribe:
        endpointer = self._endpointer
        self._ticket, self.is_open = self._ticket + 1, True
        self.asked_at, self._asked_voiced = endpointer.position, endpointer.voiced
        return c.Transcribe(self._ticket, screens, endpointer.paused)

    def withdraw(self) -> list[c.Command]:
        was_open, self.is_open = self.is_open, False
        return [c.Withdrawn()] if was_open else []

    def takes(self, ticket: int) -> bool:
        """False for a stale answer."""
        is_awaited = self.is_open and ticket == self._ticket
        self.is_open = self.is_open and not is_awaited
        return is_awaited

    @property
    def is_current(self) -> bool:
        """Whether it was asked in the present pause."""
        return self._endpointer.paused and self._endpointer.speech_end < self.asked_at

    @property
    def is_whole(self) -> bool:
        """Whether it covers enough of the speech to judge it by."""
        return self.is_current or self._asked_voiced >= _JUDGED_AFTER

    def is_due(self, every: int) -> bool:
        """Whether to ask again of speech that has not paused."""
        return self._endpointer.voiced - self._asked_voiced >= every and not self.is_open
