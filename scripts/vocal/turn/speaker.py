"""Who spoke, going by the voice."""

from dataclasses import dataclass
from enum import Enum

from vocal.hearing.voice.matcher import Match
from vocal.turn.thresholds import THRESHOLDS, Thresholds


class Speaker(Enum):
    USER = "the user"
    OTHER = "someone else"
    UNSURE = "can't tell"


@dataclass(frozen=True)
class Voice:
    """How the present speech sounds. None stands for too little of it."""

    whole: Match | None = None
    phrases: tuple[Match | None, ...] = ()
    """Its parts between pauses, any of which may be someone else's."""
    is_matched: bool = False
    """Otherwise any voice is the user's."""

    @property
    def speaker(self) -> Speaker:
        """The user's words are not lost for what someone else has said beside them."""
        long = [one for one in self.phrases if one and one.speech_s >= THRESHOLDS.matched_s]
        speakers = set(map(by_voice, long))
        if Speaker.USER in speakers:
            return Speaker.USER
        return (
            Speaker.UNSURE if Speaker.UNSURE in speakers and any(map(is_far, long)) else by_voice(self.whole)
        )

    @property
    def intrusions(self) -> tuple[int, ...]:
        """The phrases to cut out of an utterance of the user's."""
        found = tuple(at for at, phrase in enumerate(self.phrases) if is_far(phrase))
        return () if self.speaker is Speaker.OTHER or len(found) == len(self.phrases) else found

    @property
    def has_others(self) -> bool:
        """Whether any of it will be left out."""
        return self.speaker is Speaker.OTHER or bool(self.intrusions)

    @property
    def is_unlike_user(self) -> bool:
        """Too little to leave speech out for, and enough to be careful."""
        match = self.whole
        return (
            match is not None
            and match.speech_s >= THRESHOLDS.matched_s
            and (match.user or 0) >= THRESHOLDS.unlike
        )

    @property
    def is_mixed(self) -> bool:
        return any(by_voice(phrase) is Speaker.OTHER for phrase in self.phrases)

    @property
    def may_be_users_call(self) -> bool:
        """A call by name must get in, though the name was drawn out, or the user was once left out."""
        order = [one for one in self.phrases[1:] if one and one.speech_s >= THRESHOLDS.matched_s]
        return _may_be_user(self.whole) or (bool(order) and all(map(_may_be_user, order)))

    @property
    def leans_to_other(self) -> bool:
        """For speech too short to match, right after someone else's."""
        match = self.whole
        return not match or match.user is None or match.other is None or match.other < match.user

    @property
    def approves(self) -> bool:
        """Whether all of it is surely the user's."""
        is_long = self.whole is not None and self.whole.speech_s >= THRESHOLDS.approves_s
        return is_long and by_voice(self.whole) is Speaker.USER and not self.is_mixed


def _is_rivals(match: Match, thresholds: Thresholds = THRESHOLDS) -> bool:
    """Whether it is clearly the voice of someone else who has been heard."""
    if match.user is None or match.other is None:
        return False
    return match.user > thresholds.user and match.user - match.other > thresholds.clear_lead


def _may_be_user(match: Match | None) -> bool:
    return match is not None and (match.user or 0) < THRESHOLDS.other and not _is_rivals(match)


def by_voice(match: Match | None, thresholds: Thresholds = THRESHOLDS) -> Speaker:
    if not match or match.user is None:
        return Speaker.UNSURE
    if match.speech_s < thresholds.matched_s:
        return Speaker.OTHER if _is_rivals(match, thresholds) else Speaker.UNSURE
    lead = -thresholds.other if match.other is None else match.user - match.other
    if match.user >= thresholds.other or (match.user > thresholds.rivalled and lead > thresholds.rival_lead):
        return Speaker.OTHER
    return Speaker.USER if match.user <= thresholds.user and lead < 0 else Speaker.UNSURE


def is_far(match: Match | None) -> bool:
    """Someone else's, with enough to spare for a part of an utterance."""
    return match is not None and by_voice(match) is Speaker.OTHER and (match.user or 0) >= THRESHOLDS.intruder


def teaches(match: Match | None, thresholds: Thresholds = THRESHOLDS) -> bool:
    """Whether to learn from words that were taken for the user's. A rare colleague must not creep in."""
    if not match or by_voice(match, thresholds) is Speaker.OTHER:
        return False
    if match.user is None or match.other is None:
        return match.user is None or match.is_early or match.user <= thresholds.user
    return match.user < match.other - thresholds.rival_lead
