"""The speech that is under way: whose it is so far, and how it is accounted for if it is left out."""

from dataclasses import dataclass, field
from enum import Enum

from vocal.hearing.heard import Heard
from vocal.hearing.who import Speaker, is_near
from vocal.turn import commands as c
from vocal.turn.judge import Reason
from vocal.turn.meaning import Meaning
from vocal.turn.scene import Scene


class Claim(Enum):
    UNJUDGED = "not known yet"
    LEFT_OUT = "not the agent's"
    AFTERTHOUGHT = "the rest of the last utterance, if it is words"
    TAKEN = "the agent's, if it is words"


@dataclass
class Speech:
    claim: Claim = Claim.UNJUDGED
    stands_out: bool = False
    """It can be the user's, going by its level."""
    joins_talk: bool = False
    """It goes on from talk that was left out, after only a breath."""
    was_expected: bool = False
    claimed: c.Claimed = field(default_factory=c.Claimed)
    reason: Reason | None = None
    """Why it is left out, unless more of it says otherwise."""
    meaning: Meaning = field(default_factory=Meaning)
    speaker: Speaker = Speaker.UNMATCHED
    heard: Heard | None = None

    @property
    def is_vouched_for(self) -> bool:
        """Whether it was taken for what was said, and not only for when it came."""
        return self.claimed.is_called or self.claimed.continues

    def account(self, scene: Scene, start: int, end: int) -> list[c.Command]:
        """All speech that does not reach the agent passes here."""
        levels, reason, is_named = scene.levels, self.reason, self.meaning.is_named
        out: list[c.Command] = []
        is_other = self.speaker is Speaker.OTHER
        may_be_user = is_other and is_near(self.heard)
        if is_other:
            scene.note_other(end)
            # One sentence of the user's in a colleague's voiceprint would draw the next one after it.
            out.append(c.Remember("caller" if is_named or may_be_user else "other"))
        elif self.heard and reason and reason.is_listed:
            scene.note_voice(self.heard, self.speaker)
        if reason:
            is_far_off = levels.is_faint and (levels.has_company or not self.was_expected)
            is_users = self.speaker is Speaker.USER or not (is_other or is_far_off)
            is_told = {
                # It may be the user with a cold.
                Reason.OTHER_VOICE: is_named or (self.was_expected and not levels.is_faint),
                Reason.UNCLEAR: is_users and self.was_expected,
                Reason.FOLLOWING: False,  # The reply goes on, which tells them.
            }.get(reason, is_users)
            out.append(c.LeftOut(start, end, reason, is_users, is_told, is_named, may_be_user))
        return out
