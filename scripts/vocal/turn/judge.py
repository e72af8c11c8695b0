"""The one place that judges speech: who made it, whom it is for, and what it asks.

`read` says what words mean, and keeps none of them. `Judge` weighs that with how the speech sounded.
"""

from collections import deque
from dataclasses import dataclass
from enum import Enum

from vocal.audio.frame import LIKELY_VOICE, SURE_VOICE
from vocal.audio.samples import count
from vocal.providers.base import Transcript
from vocal.turn import address, controls, following, pace, phrases
from vocal.turn.commands import Claimed
from vocal.turn.controls import Control
from vocal.turn.endpoint import Endpointer
from vocal.turn.voices import Voices

_OWN_ONSET = count(0.2)
"""The soft start of a word. Speech before that is someone else's."""
_FURTHEST_BACK = count(2.5)
_FAINT_WAIT = count(1.5)
"""Faint words may be someone else's, so the user gets this long to speak up."""
_DISTURBS_AFTER, _MOST_ECHOES, _ECHO_MEMORY = count(0.45), 6, count(15)


@dataclass(frozen=True)
class Meaning:
    is_noise: bool = False
    is_hesitation: bool = False
    follows_along: bool = False
    is_addressed: bool | None = False
    is_named: bool | None = False
    """By the name or a call to stop, and by the name alone. None while the words could go either way."""
    is_only_name: bool = False
    calls_stop: bool = False
    is_protest: bool = False
    is_farewell: bool = False
    goes_on: bool = False
    """It opens as the rest of a sentence does."""
    control: Control | None = None


@dataclass(frozen=True)
class Evidence:
    transcript: Transcript
    meaning: Meaning


def read(transcript: Transcript, name: str) -> Evidence:
    text = transcript.text
    meaning = Meaning(
        pace.is_noise(text),
        pace.is_hesitation(text),
        following.is_following(text),
        bool(name) and address.is_for_agent(text, name),
        bool(name) and address.is_for_agent(text, name, by_name_only=True),
        bool(name) and phrases.is_only_name(text, name),
        address.is_call_to_stop(text, name),
        phrases.is_protest(text),
        phrases.is_stop(text, name),
        pace.goes_on(text),
        controls.find(text, name),
    )
    return Evidence(transcript, meaning)


class Verdict(Enum):
    WORDS = "the user's words"
    NOTHING = "a noise, or a listener's mm-hmm"
    ECHO = "our own voice"
    OTHERS = "someone else"


class Judge:
    def __init__(self, endpointer: Endpointer) -> None:
        self._endpointer = endpointer
        self.voices = Voices()
        self.stands_out = False
        """The speech can be the user's, going by its level."""
        self.joins_talk = False
        """It goes on from talk for someone else, after only a breath."""
        self.claimed = Claimed()
        self._beyond_echo = self._beyond_echo_before = 0
        self._echoes: deque[int] = deque(maxlen=_MOST_ECHOES)

    def begin(self) -> None:
        self.voices.begin(self._endpointer.span.start)
        self.stands_out, self.joins_talk, self.claimed = False, False, Claimed()
        self._beyond_echo_before = 0

    def note_echo(self, beyond_echo: int, *, is_pause: bool) -> None:
        """A loud voice is beyond the echo at once, and a soft one when ours has been lowered."""
        self._beyond_echo = beyond_echo
        if is_pause:
            self._beyond_echo_before = max(self._beyond_echo_before, beyond_echo)

    @property
    def is_echo(self) -> bool:
        return max(self._beyond_echo, self._beyond_echo_before) < SURE_VOICE

    @property
    def may_be_user(self) -> bool:
        """Enough to hold the reply for."""
        return max(self._beyond_echo, self._beyond_echo_before) >= LIKELY_VOICE

    def echoes_too_often(self) -> bool:
        """Count one more echo that has lowered a reply. A short one is hardly noticed."""
        span = self._endpointer.span
        if span.end - span.start < _DISTURBS_AFTER:
            return False
        self._echoes.append(span.end)
        return len(self._echoes) == _MOST_ECHOES and span.end - self._echoes[0] < _ECHO_MEMORY

    @property
    def is_background(self) -> bool:
        return not self.stands_out and self._endpointer.voiced > _OWN_ONSET

    @property
    def is_in_doubt(self) -> bool:
        return self.voices.is_faint and not self.claimed.named

    @property
    def least_wait(self) -> int:
        return _FAINT_WAIT if self.is_in_doubt else 0

    @property
    def _is_vouched_for(self) -> bool:
        """Whether it is the agent's for what was said, and not only for when it came."""
        return self.claimed.named or self.claimed.continues

    def is_for_agent(self, meaning: Meaning) -> bool | None:
        """People say "wait" to each other, so that counts only from a user who is talking to nobody."""
        voices = self.voices
        is_crowded = self.joins_talk or voices.is_conversation or (voices.is_faint and voices.has_company)
        needs_name = is_crowded or self._endpointer.rules.required_name
        return (meaning.is_named if needs_name else meaning.is_addressed) and not self.is_echo

    def verdict(self, meaning: Meaning, *, is_answer: bool, is_over_talk: bool = False) -> Verdict:
        """On claimed speech. `is_over_talk` if it came over a part of the reply that asks for no answer."""
        if meaning.is_noise:
            return Verdict.NOTHING
        if self.is_echo:
            return Verdict.ECHO
        is_doubtful = self.voices.is_faint and not self._is_vouched_for and not meaning.is_named
        # A lone answer is let through even if it is faint.
        if is_doubtful and (self.voices.has_company or not (is_answer or meaning.is_protest)):
            return Verdict.OTHERS
        return Verdict.NOTHING if is_over_talk and meaning.follows_along else Verdict.WORDS

    def continues(self, meaning: Meaning, *, is_apart: bool) -> bool:
        """Whether words are the rest of the utterance before. `is_apart` if that stands by itself."""
        return not (meaning.is_farewell or meaning.control) and (meaning.goes_on or not is_apart)

    def follows_other_speech(self, at: int) -> bool:
        return at - self._endpointer.span.start > _OWN_ONSET

    def louder_voice(self, *, is_claimed: bool) -> int | None:
        """Where one has just come in. Claimed words are only given up for it on strong evidence."""
        return None if self._is_vouched_for else self.voices.takeover(surely=is_claimed)

    def next_phrase(self, after: int) -> int | None:
        """Where the speech went on after a breath, which may have been a change of speaker."""
        at, end = self._endpointer.resumed_at, self._endpointer.speech_end
        return max(at, end - _FURTHEST_BACK) if at > after else None
