"""The one judgement of who spoke. `vocal bench who` measures its thresholds on recorded people."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from vocal.hearing.heard import Heard
from vocal.hearing.voice.matcher import Match


class Speaker(Enum):
    USER = "the user"
    UNMATCHED = "nothing speaks for or against the user"
    UNSURE = "perhaps someone else"
    OTHER = "someone else"


@dataclass(frozen=True)
class Thresholds:
    """A voice's distance from the user's, where their own utterances lie at about 1."""

    proven: float = 1.25
    """Up to here it may approve what is risky."""
    user: float = 1.4
    unlike: float = 1.6
    """From here on someone else may be about, though that is too little to leave speech out."""
    other: float = 1.85
    far: float = 2.3
    """From here on even a part of an utterance is someone else's, and so is the first sign of company."""
    rival_lead: float = 0.3
    """A sentence that is this much nearer to another voice in the room is that person's."""
    clear_lead: float = 0.6
    """The same for a few words, and for speech that calls the agent by name."""
    matched_s: float = 0.9
    """Less speech says nothing of who spoke."""
    phrase_s: float = 1.3
    """Less proves nothing, and is never cut out of an utterance."""


THRESHOLDS = Thresholds()


def _lead(match: Match) -> float:
    """How much nearer it is to someone else who has been heard. A voice that fits the user has no rival."""
    is_rivalled = match.other is not None and match.user > 1.1
    return match.user - (match.other or 0) if is_rivalled else -1.0


def by_voice(match: Match | None) -> Speaker:
    if not match:
        return Speaker.UNMATCHED
    if match.speech_s < THRESHOLDS.matched_s:
        is_rivals = match.user > THRESHOLDS.user and _lead(match) > THRESHOLDS.clear_lead
        return Speaker.OTHER if is_rivals and match.may_exclude else Speaker.UNMATCHED
    if match.user >= THRESHOLDS.other or _lead(match) > THRESHOLDS.rival_lead:
        return Speaker.OTHER if match.may_exclude else Speaker.UNSURE
    return Speaker.USER if match.user <= THRESHOLDS.user and _lead(match) < 0 else Speaker.UNSURE


def _is_far(match: Match | None) -> bool:
    return match is not None and by_voice(match) is Speaker.OTHER and match.user >= THRESHOLDS.far


def intruders(phrases: Sequence[Match | None]) -> list[int]:
    """The phrases in which someone else broke into an utterance that may be the user's."""
    if not any(by_voice(one) in (Speaker.USER, Speaker.UNSURE) for one in phrases):
        return []
    return [
        at for at, one in enumerate(phrases) if one and one.speech_s >= THRESHOLDS.phrase_s and _is_far(one)
    ]


def who(
    heard: Heard,
    *,
    is_whole: bool = True,
    calls: bool = False,
    is_faint: bool = False,
    follows_other: bool = False,
    had_no_company: bool = False,
) -> Speaker:
    """`calls` if it opens with the agent's name, which is drawn out and sounds unlike anyone's talk.

    `is_faint` if it is well under the user's level, and `follows_other` if someone else spoke a breath ago.
    `had_no_company` if nobody else has been suspected. An odd sentence is then more often the user's.
    """
    voice, found = heard.voice, by_voice(heard.voice)
    parts = list(map(by_voice, heard.phrases))
    if Speaker.USER in parts[calls:] and (calls or found is Speaker.OTHER):
        found = Speaker.UNSURE if Speaker.OTHER in parts[calls:] else Speaker.USER
    elif found is Speaker.OTHER and voice and not _is_far(voice):
        is_close = is_near(heard) and _lead(voice) <= THRESHOLDS.clear_lead
        is_first_sign = had_no_company and _lead(voice) <= THRESHOLDS.rival_lead
        if not is_whole or (is_close or Speaker.UNSURE in parts[1:] if calls else is_first_sign):
            found = Speaker.UNSURE
    elif found is Speaker.UNMATCHED and follows_other and is_whole and not calls:
        found = Speaker.OTHER if not voice or voice.other is None or voice.other < voice.user else found
    return Speaker.UNSURE if is_faint and found is Speaker.UNMATCHED else found


def is_near(heard: Heard | None) -> bool:
    """Whether only a likeness to someone else in the room can count against it."""
    return bool(heard and heard.voice and heard.voice.user < THRESHOLDS.other)


def is_unlike_user(heard: Heard) -> bool:
    voice = heard.voice
    return bool(voice and by_voice(voice) is not Speaker.UNMATCHED and voice.user >= THRESHOLDS.unlike)


def proves(match: Match | None) -> bool:
    """Whether there is enough of it, and near enough, to be sure of the user."""
    if not match or by_voice(match) is not Speaker.USER:
        return False
    return match.speech_s >= THRESHOLDS.phrase_s and match.user <= THRESHOLDS.proven


def teaches(match: Match | None) -> bool:
    """Whether to learn from words that were taken for the user's. A rare colleague must not creep in."""
    if not match:
        return True
    if by_voice(match) is Speaker.OTHER or match.is_guest:
        return False
    if match.other is not None:
        return match.user < match.other - THRESHOLDS.rival_lead
    return match.is_early or match.user <= THRESHOLDS.user
