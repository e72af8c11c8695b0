"""Where the turn machine can stand."""

from dataclasses import dataclass, replace
from enum import Enum

from vocal.turn.endpoint import Span


class Phase(Enum):
    BETWEEN = "between turns"
    HOLDING = "holding a reply back"
    SPEAKING = "speaking"
    LISTENING = "listening"


class Claim(Enum):
    """Whose the present speech is."""

    UNSCREENED = "not known yet"
    OTHERS = "for someone else"
    MORE = "the rest of the last utterance, if it is words"
    OURS = "for the agent, if it is words"


@dataclass(frozen=True)
class Last:
    """The utterance that has ended, when it may be acted on, and until when it may be continued."""

    span: Span
    sure_at: int
    until: int

    def drawn_out(self, end: int) -> "Last":
        later = end - self.span.end
        return Last(replace(self.span, end=end), self.sure_at + later, self.until + later)
