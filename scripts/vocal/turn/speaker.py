"""Who spoke, going by the voice."""

from enum import Enum

from vocal.identity.matcher import Match
from vocal.turn.thresholds import THRESHOLDS, Thresholds


class Speaker(Enum):
    USER = "the user"
    OTHER = "someone else"
    UNSURE = "can't tell"


def by_voice(match: Match | None, thresholds: Thresholds = THRESHOLDS) -> Speaker:
    if not match or match.user is None or match.speech_s < thresholds.matched_s:
        return Speaker.UNSURE
    lead = -thresholds.other if match.other is None else match.user - match.other
    if match.user >= thresholds.other or (match.user > thresholds.rivalled and lead > thresholds.rival_lead):
        return Speaker.OTHER
    return Speaker.USER if match.user <= thresholds.user and lead < 0 else Speaker.UNSURE


def teaches(match: Match | None, thresholds: Thresholds = THRESHOLDS) -> bool:
    """Whether to learn from words that were taken for the user's. A rare colleague must not creep in."""
    if not match or by_voice(match, thresholds) is Speaker.OTHER:
        return False
    if match.user is None or match.other is None:
        return match.user is None or match.user <= thresholds.user
    return match.user < match.other - thresholds.rival_lead
