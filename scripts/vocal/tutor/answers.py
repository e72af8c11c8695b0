"""What a learner gave for an activity, and what came of it."""

from dataclasses import dataclass, field
from typing import Literal

MAX_ANSWER_CHARS = 10_000
Status = Literal["open", "scored", "pending_llm", "not_scored", "skipped", "refused"]
"""An attempt is `open` until the learner has finished it."""


@dataclass
class Response:
    answers: list[str | None] = field(default_factory=list)
    """For each blank, the text typed or the text of the option chosen."""
    plays: int = 0
    text: str | None = None
    """What was written, or heard in a recording."""
    dialogue: list[str] = field(default_factory=list)
    """A roleplay: the partner's line, the learner's, and so on in turn."""
    is_silent: bool = False
    """Text stood in for sound: audio was read and not heard, or speech was typed."""

    @property
    def own_words(self) -> list[str]:
        return self.dialogue[1::2] if self.dialogue else [self.text or ""]


@dataclass(frozen=True)
class Score:
    dimension: str
    score: float
    """From 0 to 1."""
    evidence: str = ""
    comment: str = ""


class SkippedError(Exception):
    """The learner gave nothing for this activity."""


class RefusedError(Exception):
    """What the learner gave can't be taken as an answer."""


class QuitError(Exception):
    """The learner has left."""
