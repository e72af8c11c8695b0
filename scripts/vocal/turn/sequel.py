"""What may follow the user's last words: the rest of the same utterance, or another thought with no name."""

from dataclasses import dataclass, replace

from vocal.audio.samples import count
from vocal.turn.address import Stop
from vocal.turn.endpoint import Span
from vocal.turn.meaning import Meaning

CONTINUES_WITHIN, _FOLLOWS_WITHIN = count(4), count(15)
_LONGEST_UNADDRESSED = count(60)
"""Words with no name prolong the time for more only up to here, or a phone call would never stop arriving."""


@dataclass(frozen=True)
class LastUtterance:
    """When it may be acted on, and until when it may be continued."""

    span: Span
    sure_at: int
    until: int
    is_unfinished: bool

    def drawn_out(self, end: int, more: int = 0) -> "LastUtterance":
        later = end - self.span.end + more
        return replace(
            self, span=replace(self.span, end=end), sure_at=self.sure_at + later, until=self.until + later
        )

    def leads_to(self, meaning: Meaning, began: int) -> bool:
        """Whether words that began there can only be its rest."""
        return meaning.goes_on or self.is_unfinished or began < self.sure_at

    def is_apart_from(self, meaning: Meaning) -> bool:
        """An order to vocal itself counts only as a whole utterance."""
        is_kill = meaning.stop is Stop.KILL and not self.is_unfinished
        return meaning.is_farewell or meaning.control is not None or is_kill


class FollowUps:
    def __init__(self) -> None:
        self._until = self._addressed_at = 0

    def open(self, ended_at: int, *, is_addressed: bool = True) -> None:
        self._addressed_at = ended_at if is_addressed else self._addressed_at
        self._until = min(ended_at + _FOLLOWS_WITHIN, self._addressed_at + _LONGEST_UNADDRESSED)

    def close(self) -> None:
        self._until = 0

    def takes(self, began: int) -> bool:
        return began < self._until

    def has_lapsed(self, at: int) -> bool:
        return at - self._addressed_at > _LONGEST_UNADDRESSED
