"""What speech during playback does to it. Pure.

A sound lowers the voice at once, and one that lasts holds it. Only words stop it: anything else lets
it go on from where it was.
"""

from enum import Enum

from vocal.audio.samples import count
from vocal.turn import pace, phrases
from vocal.turn.endpoint import Dismissed, Event, Heard

_HOLD_AFTER = count(0.16)
_CERTAIN_AFTER = count(1.8)
"""Longer than any echo of a voice that is being held, and than any cough."""


class Verdict(Enum):
    PLAY = "play"
    LOWER = "lower"
    HOLD = "hold"
    STOP = "stop"
    RESUME = "resume"
    """It was a noise or a listener's "mm-hmm"."""
    ECHO = "echo"
    """It was our own voice."""


def judge(events: list[Event], voiced: int, is_echo: bool, playing: str) -> Verdict:
    """`voiced` counts the samples of speech so far. `is_echo` says that echo could account for them."""
    for event in events:
        if isinstance(event, Heard) and phrases.is_protest(event.text, playing):
            return Verdict.STOP
        if isinstance(event, Heard | Dismissed) and is_echo:
            return Verdict.ECHO
        if isinstance(event, Heard) and not pace.is_backchannel(event.text):
            return Verdict.STOP
        if isinstance(event, Heard | Dismissed):
            return Verdict.RESUME
    if voiced >= _CERTAIN_AFTER:
        return Verdict.ECHO if is_echo else Verdict.STOP
    return Verdict.HOLD if voiced >= _HOLD_AFTER else Verdict.LOWER if voiced else Verdict.PLAY
