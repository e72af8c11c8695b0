"""What a turn gives. It imports nothing heavy, since the session's clients need it too."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from vocal.errors import UnavailableError, VocalError

Outcome = Literal["speech", "silence", "stop", "truncated"]
Arrival = Literal["answer", "continuation", "meanwhile"]
CUT_NOTE = "cut off: the sound was lost while the user was speaking. Ask for the rest before you act."
Failure = tuple[str, str, int]
"""The message, fix and exit code of an error."""


def failure_of(error: VocalError) -> Failure:
    return error.message, error.fix, error.exit_code


def busy(wait_s: float) -> Failure:
    cause = f"Another vocal has held the speaker and microphone for over {wait_s:g} s."
    return cause, "Let its turn end and try again, or raise queueWait.", UnavailableError.exit_code


@dataclass
class Turn:
    outcome: Outcome = "silence"
    text: str = ""
    """The transcript with its names restored."""
    raw_text: str = ""
    arrived: Arrival = "answer"
    replaces: str = ""
    """For a continuation, the start that was given before."""
    interrupted: bool = False
    overlapped: bool = False
    """The user began before the reply had ended, whether or not that cut it short."""
    spoken: str = ""
    unspoken: str = ""
    half_duplex: bool = False
    may: tuple[str, ...] = ()
    """The acts of `authority.TABLE` that its evidence allows."""
    is_matched: bool = False
    """Its voice was matched to the user's, or any voice is theirs."""
    is_late: bool = False
    """It was left out at first, so it is only words for the agent: no answer and no control."""
    unsure: tuple[str, ...] = ()
    """The words that the recogniser doubted."""
    sounded_at: float | None = None
    speech_ended_at: float | None = None
    """When the reply's first sound went out and when the user's last word came in, on the monotonic clock."""
    endpointing_s: float = 0.0
    """From the last word to the end of the pause that was waited out."""
    stt_s: float = 0.0
    """From there to the transcript: what transcribing during the pause did not hide."""
    notes: list[str] = field(default_factory=list)
    """What else the agent should know."""
    failure: Failure | None = None
    """What went wrong. Any words heard before it are still in `text`."""

    @classmethod
    def stored(cls, found: dict[str, Any]) -> "Turn":
        """As any release wrote it."""
        return cls(**{one.name: found[one.name] for one in fields(cls) if one.name in found})

    def fail(self, error: VocalError) -> None:
        self.failure = failure_of(error)

    def checked(self) -> "Turn":
        if self.failure:
            raise TurnError(self)
        return self


class TurnError(VocalError):
    """A failure in mid-turn, with whatever had been heard."""

    def __init__(self, turn: Turn) -> None:
        assert turn.failure
        message, fix, self.exit_code = turn.failure
        super().__init__(message, fix)
        self.turn = turn
