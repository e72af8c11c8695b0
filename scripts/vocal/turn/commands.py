"""What the core has its loop do, and tells its subscribers. Positions are in samples."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal

from vocal.hearing.voice.matcher import Whose
from vocal.turn.endpoint import EndedBy
from vocal.turn.judge import Reason
from vocal.turn.result import Turn
from vocal.turn.waiting import Entry

Fate = Literal["delivered", "answer", "control", "refused"]
Outcome = Literal["allowed", "refused", "answered", "overtaken", "ran", "keyboard", "abandoned", "ended"]
"""Of a question. `overtaken` is a refusal by other words, `ran` an approval by key, and `keyboard` a dialog
that closed with nothing more known."""


class Keep(Enum):
    """What the next frame is to the present speech. There is one of these for each frame."""

    SPEECH = "speech"
    PAUSE = "pause"
    OTHERS = "someone else's"


@dataclass(frozen=True)
class Use:
    """From here on, speak and transcribe with what this caller brought. 0 is the session itself."""

    caller: int
    name: str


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
    """It came between turns."""
    is_called: bool = False
    """It opens with the agent's name, or with a call to stop."""
    is_held: bool = False
    is_unaddressed: bool = False
    """Only its coming soon after words to the agent speaks for it."""


@dataclass(frozen=True)
class Transcribe:
    ticket: int
    screens: bool = False
    """The speech is not claimed, so only a local engine may hear it."""
    at_pause: bool = False


@dataclass(frozen=True)
class OthersFrom:
    """The present speech has turned out to be someone else's since this position."""

    at: int


@dataclass(frozen=True)
class Remember:
    """Whose voice the latest speech was."""

    as_whose: Whose


@dataclass(frozen=True)
class LeftOut:
    """The speech between these positions does not reach the agent."""

    start: int
    end: int
    reason: Reason
    is_users: bool = False
    """Its voice may be the user's."""
    is_told: bool = False
    """The user should learn of it unasked."""
    is_named: bool = False
    is_near: bool = False
    """It is like the user's voice, though more like another's. So it is no part of that person's stretch."""


@dataclass(frozen=True)
class Recall:
    """Find the words of the speech that was left out from these positions."""

    starts: tuple[int, ...]


@dataclass(frozen=True)
class Notice:
    """A line for the screen. It holds none of anyone's words."""

    text: str


@dataclass(frozen=True)
class Withdrawn:
    """The last `Transcribe` needs no answer."""


@dataclass(frozen=True)
class WordsSoFar:
    """The words for the agent so far."""

    text: str
    at_pause: bool = True


@dataclass(frozen=True)
class Dismissed:
    """It was a noise, an echo or speech for someone else. Forget its sound."""


@dataclass(frozen=True)
class Ended:
    """Find the utterance's final words."""

    reason: EndedBy
    began: int
    at: int
    """Where the speech started and stopped."""
    waited: int
    """The silence that was waited out."""
    is_faint: bool = False
    """It was far under the user's usual level, so it may be someone else's."""
    end_word: str | None = None


@dataclass(frozen=True)
class Settled:
    """The last utterance can no longer be continued. Forget its sound."""


@dataclass(frozen=True)
class Learn:
    """Store these for this agent's project."""

    key: str | None
    terms: tuple[str, ...]


@dataclass(frozen=True)
class Speak:
    """It is held until a `Volume` lets it sound. With no `text`, the caller has brought the speech."""

    number: int
    text: str | None
    gain: float = 1.0
    rate_wpm: int | None = None
    is_whole: bool = True


@dataclass(frozen=True)
class SpeakMore:
    text: str
    is_last: bool


@dataclass(frozen=True)
class StopSpeaking:
    pass


class Volume(Enum):
    FULL = "full"
    LOWERED = "lowered"
    HELD = "held"


@dataclass(frozen=True)
class Adjust:
    """How the sound is to treat speech over our own, and that it is wanted without delay."""

    yields: bool
    is_shut: bool


@dataclass(frozen=True)
class Echoing:
    """The echo keeps getting through, so the microphone should be shut while the reply plays."""


class Cue(Enum):
    LISTENING = "listening"
    GOT_IT = "got_it"
    STOPPING = "stopping"
    RESTING = "resting"
    WORKING = "working"
    LEFT_OUT = "left_out"


@dataclass(frozen=True)
class SetMicrophone:
    is_open: bool


class Room(Enum):
    TAKE = "take"
    LEAVE = "leave"


@dataclass(frozen=True)
class Store:
    entry: Entry


@dataclass(frozen=True)
class Erase:
    names: tuple[str, ...]


@dataclass(frozen=True)
class MarkHearing:
    is_hearing: bool


@dataclass(frozen=True)
class Tell:
    """A message for one caller. One without an `event` is its answer."""

    caller: int
    message: dict[str, Any]


@dataclass(frozen=True)
class Interrupted:
    """The user has cut the reply short."""


@dataclass(frozen=True)
class Listening:
    """The reply is over, and it is the user's turn."""


@dataclass(frozen=True)
class Closed:
    """The turn is over with nothing heard."""

    timed_out: bool = False


@dataclass(frozen=True)
class Unmuted:
    """The one phrase that a muted machine listens for was said."""


@dataclass(frozen=True)
class Said:
    """A whole utterance for vocal or an agent, or the failure to hear one."""

    turn: Turn
    fate: Fate = "delivered"


@dataclass(frozen=True)
class Halt:
    """The user wants an end to whatever this agent is running."""

    key: str | None


@dataclass(frozen=True)
class Fetching:
    """This agent has asked for words by a command of its own."""

    key: str


@dataclass(frozen=True)
class Replying:
    caller: int
    project: str
    reply: str


@dataclass(frozen=True)
class Replied:
    caller: int
    spoken: str
    unspoken: str


@dataclass(frozen=True)
class Marked:
    """The place that is being read aloud. Both are empty once nothing is."""

    place: str = ""
    written: str = ""


@dataclass(frozen=True)
class Scratched:
    """The user took these words back before any agent had them."""

    text: str


@dataclass(frozen=True)
class Decided:
    """One that was left to the `keyboard` comes again under the same `id` if more becomes known."""

    id: int
    question: str
    outcome: Outcome
    choice: str = ""


@dataclass(frozen=True)
class Shown:
    """An open question."""

    id: int
    text: str
    options: tuple[str, ...]
    is_aloud: bool
    descriptions: tuple[str, ...] = ()


@dataclass(frozen=True)
class View:
    """Where the session stands. It is given again whenever that changes."""

    state: str = "resting"
    name: str = ""
    agents: tuple[tuple[str, str, int | None], ...] = ()
    """The key, the project and the host's process of each."""
    microphone_is_open: bool = True
    is_muted_by_voice: bool = False
    is_away: bool = False
    waiting: int = 0
    questions: tuple[Shown, ...] = ()
    problem: str | None = None

    @property
    def projects(self) -> list[str]:
        return [project for _, project, _ in self.agents]


@dataclass(frozen=True)
class Exit:
    cuts_speech: bool = False
    """Words for the agent were on their way."""


News = (
    WordsSoFar
    | Dismissed
    | Notice
    | Listening
    | Interrupted
    | Said
    | Replying
    | Replied
    | Marked
    | Scratched
    | Decided
    | View
    | Exit
)
"""What a subscriber in another process is sent."""
Hearing = Keep | Started | Claimed | Transcribe | Withdrawn | Ended | Settled | Closed | Unmuted
Accounting = OthersFrom | Remember | LeftOut | Recall
Sounding = Speak | SpeakMore | StopSpeaking | Volume | Adjust | Echoing | Cue | SetMicrophone
Command = (
    News
    | Learn
    | Halt
    | Fetching
    | Hearing
    | Accounting
    | Sounding
    | Use
    | Room
    | Store
    | Erase
    | MarkHearing
    | Tell
)
