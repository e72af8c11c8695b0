"""What speech during playback does to it.

A sound lowers the voice at once, and one that lasts holds it. Only words stop it: anything else lets
it go on from where it was.
"""

from enum import Enum

from vocal.audio.samples import count
from vocal.turn import pace, phrases
from vocal.turn.events import Volume

_HOLD_AFTER = count(0.16)
CERTAIN_AFTER = count(1.8)
"""Longer than any echo of a voice that is being held, and than any cough."""


class Verdict(Enum):
    STOP = "stop"
    RESUME = "resume"
    """It was a noise or a listener's "mm-hmm"."""
    ECHO = "echo"
    """It was our own voice."""


def volume(voiced: int) -> Volume:
    """`voiced` counts the samples of speech so far."""
    return Volume.HELD if voiced >= _HOLD_AFTER else Volume.LOWERED if voiced else Volume.FULL


def judge(text: str, is_echo: bool, spoken: str, unspoken: str) -> Verdict:
    """`is_echo` says that echo could account for the sound in which `text` was heard."""
    if phrases.is_protest(text, f"{spoken[-60:]} {unspoken[:30]}"):
        return Verdict.STOP
    if is_echo:
        return Verdict.ECHO
    if pace.is_noise(text):
        return Verdict.RESUME
    # An answer that overlaps the last words is an answer, even if it is only "yeah".
    follows_along = pace.is_backchannel(text) and len(unspoken.split()) > 2
    return Verdict.RESUME if follows_along else Verdict.STOP
