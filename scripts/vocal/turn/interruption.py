"""What speech during playback does to it.

A sound lowers the voice at once, and one that lasts and is not its echo holds it. Only words stop it:
anything else lets it go on from where it was.
"""

from collections.abc import Callable
from enum import Enum

from vocal.audio.samples import count
from vocal.turn import following, pace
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
    OTHERS = "others"
    """It was someone further from the microphone than the user."""


def volume(voiced: int, may_be_user: Callable[[], bool]) -> Volume:
    """`voiced` counts the samples of speech so far."""
    if voiced >= _HOLD_AFTER and may_be_user():
        return Volume.HELD
    return Volume.LOWERED if voiced else Volume.FULL


def judge(text: str, spoken: str, unspoken: str) -> Verdict:
    follows_along = following.is_following(text) and not following.awaits_answer(spoken, unspoken)
    return Verdict.RESUME if follows_along or pace.is_noise(text) else Verdict.STOP
