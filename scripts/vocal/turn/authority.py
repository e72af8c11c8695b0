"""The one table of what may be done in the user's name, and on what evidence.

A score can refuse an act, and never makes one: the words for it must have been recognised as they stand.
"""

from enum import IntEnum
from typing import Literal

from vocal.hearing.heard import Heard
from vocal.hearing.voice.matcher import Known
from vocal.hearing.who import Speaker, proves
from vocal.text import fillers
from vocal.turn import consent

Act = Literal[
    "hold", "pass on", "kill", "approve", "choose", "command", "goodbye", "teach", "approve risk", "add voice"
]
CLEAR_WORDS = 0.35
"""The recogniser's confidence, under which words are passed on and never acted on."""
CLEAR_CONSENT = 0.5
"""A lone word of agreement needs more, since "Yeah" is what a recogniser makes of a muffled "no"."""
PHRASE_WORDS = 5
"""Fewer are over too soon to match a voice by."""


class Evidence(IntEnum):
    ANYONE = 0
    MAY_BE_USER = 1
    """Not clearly another voice."""
    CLEAR = 2
    """Clear words. With others about, they are in the user's matched voice."""
    PROVEN = 3
    """Clear words, enough of them to match, and surely in the user's voice."""
    KEY = 4
    """No speech gives this."""


TABLE: dict[Act, Evidence] = {
    "hold": Evidence.ANYONE,
    "pass on": Evidence.MAY_BE_USER,
    "kill": Evidence.CLEAR,
    "approve": Evidence.CLEAR,
    "choose": Evidence.CLEAR,
    "command": Evidence.CLEAR,
    "goodbye": Evidence.CLEAR,
    "teach": Evidence.CLEAR,
    "approve risk": Evidence.PROVEN,
    "add voice": Evidence.KEY,
}
"""Clearing the conversation and changing the permission mode count as risks."""


def evidence(heard: Heard, speaker: Speaker, known: Known, *, is_alone: bool, is_faint: bool) -> Evidence:
    if speaker is Speaker.OTHER:
        return Evidence.ANYONE
    is_phrase = len(fillers.words(heard.text)) >= PHRASE_WORDS
    is_lone_yes = len(fillers.words(heard.text)) == 1 and consent.of(heard.text, "") in consent.APPROVALS
    if heard.transcript.confidence < (CLEAR_CONSENT if is_lone_yes else CLEAR_WORDS) or (
        is_faint and speaker is not Speaker.USER
    ):
        return Evidence.MAY_BE_USER
    if known is Known.FAILING:
        return Evidence.CLEAR if is_phrase else Evidence.MAY_BE_USER
    is_proven = known is not Known.NOBODY and speaker is Speaker.USER and proves(heard.voice)
    if is_phrase and (is_proven or known is Known.ANYONE):
        return Evidence.PROVEN
    return Evidence.CLEAR if is_alone or (is_phrase and speaker is Speaker.USER) else Evidence.MAY_BE_USER


def allowed(given: Evidence) -> tuple[Act, ...]:
    return tuple(act for act, needed in TABLE.items() if given >= needed)
