"""What becomes of speech: one pure function, of what it means, who spoke and how the talk stands.

Doubt never deletes. While the agent waits for an answer, speech is left out only as noise, as echo or as
someone else's. What is taken in doubt gets a note.
"""

from dataclasses import dataclass
from enum import Enum

from vocal.hearing.who import Speaker
from vocal.turn.address import Stop
from vocal.turn.controls import Control
from vocal.turn.meaning import Meaning

_OPENING_WORDS = 3
"""So few may still turn into a call: "Oh, hey, Claude", or "No, no, stop"."""


class Verdict(Enum):
    TAKE = "it is for the agent, or for vocal"
    WAIT = "more of it will tell"
    LET_IN = "a voice says that it is the user's"
    UNMUTE = "the one word that is listened for while muted"


class Reason(Enum):
    """Why speech is left out."""

    NOISE = "noise"
    UNCLEAR = "unclear"
    ECHO = "echo"
    MUTED = "muted"
    OTHER_VOICE = "another voice"
    FAINT = "faint"
    FOLLOWING = "following along"
    UNADDRESSED = "not addressed"

    @property
    def is_listed(self) -> bool:
        """Whether it can be asked about, and sent after all."""
        return self not in (Reason.NOISE, Reason.ECHO, Reason.MUTED)


@dataclass(frozen=True)
class Situation:
    is_whole: bool = True
    """Enough of the speech has been heard to judge it by."""
    is_taken: bool = False
    """It has been the agent's from its first sound, or since its opening was judged."""
    is_called: bool = False
    """It was taken for what it said, or as the rest of words that were."""
    is_awaited: bool = False
    """A turn is listening for it."""
    is_answer: bool = False
    """And no reply is in its way."""
    is_over_talk: bool = False
    """It came over a part of the reply that asks for no answer."""
    follows_up: bool = False
    """The user spoke to the agent a moment ago."""
    can_send: bool = False
    has_missed: bool = False
    """The user has just been told of speech that was left out, and that has happened within a minute."""
    needs_name: bool = False
    is_muted: bool = False
    is_held: bool = False
    """The talk button is down."""
    is_echo: bool = False
    is_faint: bool = False
    has_faint_company: bool = False
    is_crowded: bool = False
    """A conversation is going on, with none of it for the agent."""


def judge(meaning: Meaning, speaker: Speaker, now: Situation) -> Verdict | Reason:
    if now.is_echo:
        return Reason.ECHO
    if now.is_muted and not now.is_held:
        return Reason.MUTED if meaning.control is not Control.UNMUTE else _once_whole(Verdict.UNMUTE, now)
    if meaning.is_noise or (meaning.is_unclear and not now.is_held):
        # Enough of the user's voice to match is no noise, though the recogniser found no word in it.
        is_noise = meaning.is_noise and (meaning.words or speaker is not Speaker.USER)
        return _once_whole(Reason.NOISE if is_noise else Reason.UNCLEAR, now)
    if meaning.says_its_me:
        return _once_whole(Verdict.LET_IN, now)
    if now.is_held:
        return Verdict.TAKE
    is_far_off = now.is_faint and now.has_faint_company and speaker is not Speaker.USER
    if meaning.stop and (meaning.is_named or not (now.needs_name or is_far_off)):
        # Anyone may call a stop. In a conversation, or in another voice, it may yet be the start of a story.
        if not (now.is_crowded or speaker is Speaker.OTHER):
            return Verdict.TAKE
        if meaning.is_outcry and (now.is_taken or meaning.is_named or meaning.stop is not Stop.WAIT):
            return _once_whole(Verdict.TAKE, now)
    if speaker is Speaker.OTHER:
        return Reason.OTHER_VOICE
    if meaning.is_named or now.is_called:
        return Verdict.TAKE
    if is_far_off or (now.is_faint and speaker is not Speaker.USER and not now.is_answer):
        return _once_whole(Reason.FAINT, now)
    if now.is_faint and meaning.is_doubtful and speaker is not Speaker.USER:
        return _once_whole(Reason.UNCLEAR, now)
    if now.is_over_talk and meaning.follows_along:
        return _once_whole(Reason.FOLLOWING, now)
    asks_for_missed = {Control.SEND: now.can_send, Control.MISSED: now.has_missed, None: False}
    if now.is_taken or now.is_awaited or now.follows_up or asks_for_missed.get(meaning.control):
        return Verdict.TAKE if now.is_taken or speaker is Speaker.USER else _once_whole(Verdict.TAKE, now)
    # Even so it is heard out, since the user is told only of what was said in their own voice.
    return _once_whole(Reason.UNADDRESSED, now)


def _once_whole(verdict: Verdict | Reason, now: Situation) -> Verdict | Reason:
    return verdict if now.is_whole else Verdict.WAIT


def may_change(reason: Reason, meaning: Meaning) -> bool:
    """Whether words that follow at once could put it in another light, so that it is not given up yet."""
    if reason is Reason.OTHER_VOICE:
        return meaning.is_named and meaning.words <= _OPENING_WORDS
    return reason not in (Reason.ECHO, Reason.MUTED) and meaning.words <= _OPENING_WORDS
