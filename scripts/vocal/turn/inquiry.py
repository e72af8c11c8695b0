"""The transcript that has been asked for: whether an answer is stale, and how much speech it covers."""

from vocal.audio.samples import count
from vocal.turn import commands as c
from vocal.turn.endpoint import Endpointer
from vocal.turn.meaning import Listened

_JUDGED_AFTER = count(3)
"""So much speech tells whose it is and whom it is for, though it has not paused."""


class Inquiry:
    def __init__(self, endpointer: Endpointer) -> None:
        self._endpointer = endpointer
        self.is_open = False
        self.asked_at = self._asked_voiced = 0
        self._ticket = self.heard_ticket = 0

    def begin(self) -> None:
        """New speech has started."""
        self.asked_at, self._asked_voiced = self._endpointer.position, 0

    def ask(self, listened: Listened, *, screens: bool) -> c.Transcribe:
        endpointer = self._endpointer
        self._ticket, self.is_open = self._ticket + 1, True
        self.asked_at, self._asked_voiced = endpointer.position, endpointer.voiced
        return c.Transcribe(self._ticket, screens, listened, endpointer.paused)

    def withdraw(self) -> list[c.Command]:
        was_open, self.is_open = self.is_open, False
        return [c.Withdrawn()] if was_open else []

    def takes(self, ticket: int, *, is_heard: bool) -> bool:
        """False for a stale answer. One that `is_heard` did not fail."""
        if not self.is_open or ticket != self._ticket:
            return False
        self.is_open = False
        if is_heard:
            self.heard_ticket = ticket
        return True

    @property
    def is_current(self) -> bool:
        """Whether nothing has been said since."""
        return self._endpointer.speech_end <= self.asked_at

    @property
    def is_long(self) -> bool:
        return self._asked_voiced >= _JUDGED_AFTER

    @property
    def is_whole(self) -> bool:
        """Whether it covers enough of the speech to judge it by."""
        return (self._endpointer.paused and self.is_current) or self.is_long

    def is_due(self, every: int) -> bool:
        """Whether to ask again of speech that has not paused."""
        is_behind = self._endpointer.voiced - self._asked_voiced >= every or self._asked_voiced < every
        return is_behind and not self.is_open
