"""What happens to the core, beside its clients' requests. No event holds sound."""

from dataclasses import dataclass
from enum import Enum

from vocal.audio.frame import Frame
from vocal.hearing.heard import Heard
from vocal.hearing.voice.matcher import Known
from vocal.turn.meaning import Meaning
from vocal.turn.requests import Request
from vocal.turn.result import Failure
from vocal.turn.rules import Rules
from vocal.turn.waiting import Entry


@dataclass(frozen=True)
class Opening:
    """All that a core starts from."""

    rules: Rules
    no_signal: Failure
    """What a turn fails with if the microphone is dead. Its fix is also said aloud."""
    shares_room: bool = False
    """It has to take the room from other vocals for each turn."""
    name: str = ""
    """Begins the names of its waiting words, and sorts after that of any earlier session."""
    waiting: tuple[Entry, ...] = ()
    """What a killed session left."""
    were_words_lost: bool = False


@dataclass(frozen=True)
class Transcribed:
    """Answers `Transcribe`, with None if that failed."""

    ticket: int
    heard: Heard | None = None
    meaning: Meaning = Meaning()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True)
class Previewed:
    """The words so far, while the user speaks on."""

    text: str


@dataclass(frozen=True)
class Finished:
    """Answers `Ended` with the utterance's final words, as heard and with their names restored."""

    raw_text: str = ""
    text: str = ""
    notes: tuple[str, ...] = ()
    failure: Failure | None = None
    heard: Heard | None = None


@dataclass(frozen=True)
class Recalled:
    """Answers `Recall`."""

    words: Finished


@dataclass(frozen=True)
class VoiceKnown:
    """What there is to match voices to, at this microphone."""

    known: Known
    is_first: bool = False
    """The user's has just been stored for the first time."""


@dataclass(frozen=True)
class Played:
    """How far the speech of a `Speak` has got."""

    number: int
    reached: int
    """In characters of its text."""
    text: str | None = None
    """All of it that is known, if that has changed."""
    sounded_at: float | None = None
    is_over: bool = False
    failure: Failure | None = None
    is_slow: bool = False
    """The voice has fallen behind its own playback."""


class Sound(Enum):
    OPEN = "open"
    NEW = "open, on devices that may be others"
    AWAY = "no page has it"
    LOST = "lost, and being reopened"
    ENDED = "over for good"


@dataclass(frozen=True)
class SoundChanged:
    sound: Sound
    failure: Failure | None = None
    latency_s: float = 0.0
    """Of the speaker."""


@dataclass(frozen=True)
class Cut:
    """The sound broke off here. What follows is silence in its place."""


@dataclass(frozen=True)
class Button:
    """While it is down, all speech is for the agent and no pause ends it. Letting go does."""

    is_held: bool


@dataclass(frozen=True)
class MicrophoneSet:
    """Answers `SetMicrophone`."""


@dataclass(frozen=True)
class RoomTaken:
    """Answers `Room.TAKE`."""


@dataclass(frozen=True)
class Tick:
    elapsed_s: float
    """Since the core began, with any time that the machine slept."""


Timed = Frame | Played | SoundChanged | Cut | Button
"""These keep their order among themselves, also where the core has to wait for a transcript."""
Event = (
    Timed
    | Transcribed
    | Previewed
    | Finished
    | Recalled
    | VoiceKnown
    | MicrophoneSet
    | RoomTaken
    | Tick
    | Request
)
