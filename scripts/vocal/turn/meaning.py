"""What a short utterance says: the phrase that fits its sound well enough, or else the free transcript."""

from dataclasses import dataclass

CONSENTS = ("Yes", "I confirm", "I confirm that you may go ahead", "Yes, and don't ask again for edits")
"""These are never hinted at, and take the place only of words that are like them."""
_REFUSALS = ("No",)
_STOPS = ("Stop", "Wait", "Hold on", "Hang on")
_CONTROLS = (
    "Mute", "Slower", "Faster", "Louder", "Quieter", "Repeat that", "Scratch that",
    "Stop vocal mode", "Exit vocal",
)  # fmt: skip
_FOLLOWING = ("Got it", "I see", "Okay")
_LONGEST_NOD_WORDS = 2
"""What these replace is dropped, and any short phrase fits better than a sentence garbled by the echo."""


@dataclass(frozen=True)
class Listened:
    """What would matter now, if it were said."""

    phrases: tuple[str, ...] = ()
    """As the whole utterance."""
    name: str = ""
    """At its start."""


NOTHING = Listened()
PERMISSION = (*CONSENTS, *_REFUSALS, _STOPS[0])
BETWEEN_TURNS = _STOPS
"""Only in a quiet room: any mumble in a conversation fits a stop now and then."""
ANSWER = (CONSENTS[0], *_CONTROLS)
OVER_A_REPLY = _FOLLOWING
MUTED = ("Unmute",)
