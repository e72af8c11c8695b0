"""What words ask of vocal. It keeps none of them, so a recording may hold it for anyone's speech."""

from dataclasses import dataclass

from vocal.providers.base import UNCLEAR, Transcript
from vocal.text import fillers
from vocal.turn import address, controls, following, pace, phrases
from vocal.turn.address import Stop
from vocal.turn.controls import Control

_LEAST_CONFIDENCE, _SURE = 0.3, 0.6
"""A lone word under the first is what the recogniser made of a noise. So are faint words under the second."""


@dataclass(frozen=True)
class Meaning:
    words: int = 0
    is_noise: bool = False
    is_unclear: bool = False
    is_doubtful: bool = False
    is_hesitation: bool = False
    follows_along: bool = False
    is_named: bool = False
    is_only_name: bool = False
    says_its_me: bool = False
    is_farewell: bool = False
    goes_on: bool = False
    """It opens as the rest of a sentence does."""
    stop: Stop | None = None
    control: Control | None = None

    @property
    def is_outcry(self) -> bool:
        """A call to stop, and little else."""
        return self.stop is not None and self.words <= address.LONGEST_OUTCRY_WORDS


def read(transcript: Transcript, name: str) -> Meaning:
    text = transcript.text
    said, stop, rest = fillers.words(text), address.stop_in(text, name), address.after_name(text, name)
    is_guess = len(said) == 1 and transcript.confidence < _LEAST_CONFIDENCE and not stop
    return Meaning(
        len(said),
        is_noise=fillers.is_noise(text),
        is_unclear=is_guess or text.strip(" .") == UNCLEAR,
        is_doubtful=transcript.confidence < _SURE,
        is_hesitation=bool(said) and fillers.HESITATIONS.issuperset(said),
        follows_along=following.is_following(text),
        is_named=rest is not None,
        is_only_name=rest == "",
        says_its_me=phrases.says_its_me(text, name),
        is_farewell=phrases.is_farewell(text, name),
        goes_on=pace.goes_on(text),
        stop=stop,
        control=controls.find(text, name),
    )
