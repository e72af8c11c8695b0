"""What the turn machine tells its driver. Positions are in samples."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

Reason = Literal["pause", "limit", "asked"]


@dataclass(frozen=True)
class Started:
    """Something like speech began. Keep its sound, in memory."""

    at: int
    follows_others: bool = False
    """Other speech came right before it, and has been dismissed. It may have begun a moment ago."""


@dataclass(frozen=True)
class Claimed:
    """The speech is for the agent. Only from now on may it reach the chosen transcriber."""

    continues: bool = False
    """It is the rest of the utterance before, and is to be transcribed with it."""
    remark: bool = False
    """It came between turns, and addressed the agent."""
    named: bool = False
    """It was claimed for how it opens."""


@dataclass(frozen=True)
class Transcribe:
    """Find the words so far, and give them to `TurnMachine.hear` with this ticket."""

    ticket: int
    screens: bool = False
    """The speech is not claimed, so only a local engine may hear it."""


@dataclass(frozen=True)
class Withdrawn:
    """The last `Transcribe` needs no answer."""


@dataclass(frozen=True)
class Heard:
    """The words for the agent, up to the present pause."""

    text: str


@dataclass(frozen=True)
class Dismissed:
    """It was a noise, an echo or speech for someone else. Forget its sound."""


@dataclass(frozen=True)
class Ended:
    reason: Reason
    began: int
    at: int
    """Where the speech started and stopped."""
    waited: int
    """The silence that was waited out."""
    is_faint: bool = False
    """It was far under the user's usual level, so it may be someone else's."""


@dataclass(frozen=True)
class Settled:
    """The last utterance can no longer be continued. Forget its sound."""


class Volume(Enum):
    """How the reply is to play."""

    FULL = "full"
    LOWERED = "lowered"
    HELD = "held"


@dataclass(frozen=True)
class Interrupted:
    """Drop the rest of the reply."""


@dataclass(frozen=True)
class Listening:
    """The reply is over, and it is the user's turn."""


class Cue(Enum):
    LISTENING = "listening"
    GOT_IT = "got it"
    STOPPING = "stopping"


@dataclass(frozen=True)
class Closed:
    """The turn is over with nothing heard."""

    timed_out: bool = False


@dataclass(frozen=True)
class Unmuted:
    """The one phrase that a muted machine listens for was said."""


@dataclass(frozen=True)
class Echoing:
    """The echo keeps getting through, so the microphone should be shut while the reply plays."""


Event = (
    Started
    | Claimed
    | Transcribe
    | Withdrawn
    | Heard
    | Dismissed
    | Ended
    | Settled
    | Volume
    | Interrupted
    | Listening
    | Cue
    | Closed
    | Unmuted
    | Echoing
)
