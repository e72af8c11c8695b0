"""What an utterance was heard as. Everything that decides about speech reads this one value."""

from dataclasses import dataclass

from vocal.hearing.voice.matcher import Match
from vocal.providers.base import Transcript


@dataclass(frozen=True)
class Heard:
    transcript: Transcript
    """Its words, with their times and confidences."""
    voice: Match | None = None
    """None where there is too little speech, or no voice to compare it with."""
    phrases: tuple[Match | None, ...] = ()
    """The same for the speech between breaths, at any of which the speaker may have changed."""
    intrusions: tuple[tuple[int, int], ...] = ()
    """Where someone else broke in, in the microphone's samples. None of the above has those phrases."""

    @property
    def text(self) -> str:
        return self.transcript.text
