"""What a turn gives. It imports nothing heavy, since the session's clients need it too."""

from dataclasses import dataclass, field
from typing import Literal

from vocal.errors import UnavailableError, VocalError

Outcome = Literal["speech", "silence", "stop", "truncated"]
Arrival = Literal["answer", "continuation", "meanwhile"]
Trust = Literal["user", "alone", "company", "unknown"]
"""Whose words they are: surely the user's; anyone's, with nobody else about; anyone's, with others about; or
anyone's, with no way to tell voices apart."""
Halt = Literal["", "hold", "doubted", "stop"]
Failure = tuple[str, str, int]
"""The message, fix and exit code of an error."""


def failure_of(error: VocalError) -> Failure:
    return error.message, error.fix, error.exit_code


def busy(wait_s: float) -> Failure:
    cause = f"Another vocal has held the speaker and microphone for over {wait_s:g} s."
    return cause, "Let its turn end and try again, or raise queueWait.", UnavailableError.exit_code


@dataclass(frozen=True)
class Finding:
    """What the judge makes of a whole utterance."""

    trust: Trust = "user"
    is_user: bool = True
    halts: Halt = ""
    is_strangers_stop: bool = False
    """Anyone may hold the agent back, and nothing more of their words counts."""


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
    confidence: float = 1.0
    trust: Trust = "user"
    is_user: bool = True
    """Nothing speaks against its being the user's voice."""
    halts: Halt = ""
    """A "stop" may end what is running, and has the evidence that a yes needs. A "hold" only delays, and
    so does a stop that is "doubted" for the company."""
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
