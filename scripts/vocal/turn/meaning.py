"""What a short utterance says: the phrase that fits its sound well enough, or else the free transcript."""

from collections.abc import Mapping
from dataclasses import dataclass

from vocal.hearing.voice.scoring import is_alike
from vocal.turn import address
from vocal.turn.pace import words
from vocal.turn.thresholds import THRESHOLDS, Thresholds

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


def name_in_doubt(text: str, name: str) -> tuple[str, str, str] | None:
    """As `address.split`, if some words stand as a name would and are not this one.

    A recogniser that does not know a name may write it, said by itself, as two words that it does know.
    """
    if not name or address.after_name(text, name) is not None:
        return None
    lead, head, rest = address.split(text, name)
    if address.is_set_off(rest):
        return (lead, head, rest) if head else None
    return (lead, head + rest.rstrip(" .!?,"), ".") if len(words(rest)) == 1 else None


def _needed(phrase: str, thresholds: Thresholds) -> float:
    kinds = (
        (CONSENTS, thresholds.consent),
        (_REFUSALS, thresholds.refusal),
        (_STOPS, thresholds.stop),
        (_FOLLOWING, thresholds.following),
        (MUTED, thresholds.unmute),
    )
    return next((needed for phrases, needed in kinds if phrase in phrases), thresholds.control)


def resolved(text: str, margins: Mapping[str, float], name: str, thresholds: Thresholds = THRESHOLDS) -> str:
    """`margins` are those of `identity.scoring`."""
    called = address.proper(name)
    fitting = {
        phrase: margin
        for phrase, margin in margins.items()
        if margin >= (thresholds.name if phrase == called else _needed(phrase, thresholds))
        and (phrase not in CONSENTS or is_alike(text, phrase))
        and (phrase not in _FOLLOWING or len(text.split()) <= _LONGEST_NOD_WORDS)
    }
    if not fitting:
        return text
    best = max(fitting, key=fitting.__getitem__)
    if best == called:
        lead, _, rest = name_in_doubt(text, name) or address.split(text, name)
        return lead + called + rest
    # A question or a sentence left hanging stays one, so that it approves nothing.
    return best + next((mark for mark in ("?", "...", "…", ",") if text.rstrip().endswith(mark)), ".")
