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
from vocal.turn.result import Finding, Halt, Trust
from vocal.turn.speaker import Speaker, Voice, is_far
from vocal.turn.thresholds import THRESHOLDS
from vocal.turn.voices import Voices

_OWN_ONSET = count(0.2)
"""The soft start of a word. Speech before that is someone else's."""
_FURTHEST_BACK = count(2.5)
_FAINT_WAIT = count(1.5)
"""Faint words may be someone else's, so the user gets this long to speak up."""
_DISTURBS_AFTER, _MOST_ECHOES, _ECHO_MEMORY = count(0.45), 6, count(15)
_LONGEST_OUTCRY_WORDS, _OPENING_WORDS = 8, 3
_SAME_BREATH = count(1.5)
"""A few words this soon after someone else's are likely theirs too."""
_COMPANY_FOR, _WARY_FOR = count(60), count(120)
"""After another voice: how long speech is matched before it is taken, and how long a lone yes won't do."""
_CORRECTED_WITHIN, _OBJECTED_WITHIN = count(12), count(60)
_ANY_VOICE = Voice()
_NEVER = -(2**62)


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
    is_outcry: bool = False
    """A call to stop, and little else."""
    is_emphatic: bool = False
    orders_stop: bool = False
    objects: bool = False
    corrects: bool = False
    is_aside: bool = False
    says_its_me: bool = False


@dataclass(frozen=True)
class Evidence:
    transcript: Transcript
    meaning: Meaning
    voice: Voice = _ANY_VOICE

    @property
    def is_clear_call(self) -> bool:
        """Whether it is surely the name, or one word that holds the agent back."""
        meaning, is_one_word = self.meaning, len(pace.words(self.transcript.text)) == 1
        is_call = meaning.is_only_name or (is_one_word and (meaning.calls_stop or meaning.objects))
        return is_call and self.transcript.confidence >= THRESHOLDS.call


def read(
    transcript: Transcript,
    name: str,
    voice: Voice = _ANY_VOICE,
    conversation: str = "",
    *,
    is_reworded: bool = False,
) -> Evidence:
    """`conversation` is what the user and the agent said last. A text `is_reworded` by `meaning.resolved`."""
    text = transcript.text
    calls_stop, is_addressed = address.is_call_to_stop(text, name), address.is_for_agent(text, name)
    is_guess = len(pace.words(text)) == 1 and transcript.confidence < THRESHOLDS.word and not calls_stop
    is_unclear = 0 < len(pace.words(text)) <= _OPENING_WORDS and transcript.confidence < THRESHOLDS.opening
    meaning = Meaning(
        pace.is_noise(text) or is_guess,
        pace.is_hesitation(text),
        following.is_following(text),
        bool(name) and (None if is_unclear and not is_addressed else is_addressed),
        bool(name) and address.is_for_agent(text, name, by_name_only=True),
        bool(name) and phrases.is_only_name(text, name),
        calls_stop,
        phrases.is_protest(text),
        phrases.is_stop(text, name),
        pace.goes_on(text),
        controls.find(text, name),
        is_outcry=calls_stop and len(pace.words(text)) <= _LONGEST_OUTCRY_WORDS,
        is_emphatic=address.is_emphatic(text),
        orders_stop=calls_stop and not is_reworded and address.is_order_to_stop(text, name),
        objects=address.is_objection(text, name),
        corrects=address.is_correction(text),
        is_aside=address.is_aside(text, name, conversation),
        says_its_me=voice.is_matched and phrases.says_its_me(text, name),
    )
    return Evidence(transcript, meaning, voice)


class Verdict(Enum):
    WORDS = "the user's words"
    NOTHING = "a noise, or a listener's mm-hmm"
    ECHO = "our own voice"
    OTHERS = "someone else, by its level"
    STRANGER = "someone else, by its voice"
    ASIDE = "the user, to someone else"


class Judge:
    def __init__(self, endpointer: Endpointer) -> None:
        self._endpointer = endpointer
        self.voices = Voices()
        self.stands_out = False
        """The speech can be the user's, going by its level."""
        self.joins_talk = False
        """It goes on from talk for someone else, after only a breath."""
        self.claimed = Claimed()
        self.voice, self._meaning = _ANY_VOICE, Meaning()
        self._halts: Halt = ""
        """Of the present speech, as far as it has been heard."""
        self.knows_voice = self.cannot_match = False
        self.is_stranger = False
        """The present speech has been taken for someone else's, by its voice."""
        self._stranger_at = self._unlike_user_at = self._unlike_before = self._ordered_at = _NEVER
        self._beyond_echo = self._beyond_echo_before = 0
        self._echoes: deque[int] = deque(maxlen=_MOST_ECHOES)

    def begin(self) -> None:
        self.voices.begin(self._endpointer.span.start)
        self.stands_out, self.joins_talk, self.claimed = False, False, Claimed()
        self._beyond_echo_before, self.voice, self.is_stranger = 0, _ANY_VOICE, False
        self._meaning, self._halts, self._unlike_before = Meaning(), "", self._unlike_user_at

    def note(self, heard: Evidence) -> None:
        self.voice, self._meaning = heard.voice, heard.meaning
        if heard.voice.is_unlike_user:
            self._unlike_user_at = self._endpointer.position
        elif heard.voice.whole and not heard.voice.is_mixed:  # Its start may have sounded otherwise.
            self._unlike_user_at = self._unlike_before
        # It lasts, since the words are later read together with any that they continue.
        if heard.meaning.calls_stop or (heard.meaning.objects and self.claimed.named):
            self._halts = "stop" if heard.meaning.orders_stop else "hold"

    def note_intrusion(self) -> None:
        """What has been heard of the present speech was partly someone else's."""
        self.note_stranger()
        self.voice, self._meaning, self._halts = _ANY_VOICE, Meaning(), ""

    def note_stranger(self) -> bool:
        """The present speech is someone else's, up to here. True unless they were talking already."""
        is_new = not self.is_stranger and not self._follows_stranger
        self.is_stranger, self._stranger_at = True, self._endpointer.speech_end
        return is_new

    def conclude(self) -> Finding:
        """The present speech has ended, and goes to the agent."""
        if self.is_strangers_stop:
            self.note_stranger()
            return Finding("company", is_user=False, halts="hold", is_strangers_stop=True)
        trust, self._ordered_at = self.trust, self._endpointer.speech_end
        is_user = trust != "company" and not self.is_in_doubt
        if self._halts == "stop" and trust == "company":
            return Finding(trust, is_user, "doubted")
        is_enough = is_user and trust != "unknown"
        return Finding(trust, is_user, self._halts if is_enough else self._halts and "hold")

    @property
    def is_strangers_stop(self) -> bool:
        return self._meaning.is_outcry and self.voice.speaker is Speaker.OTHER

    def forget_strangers(self) -> None:
        self._stranger_at = self._unlike_user_at = self._unlike_before = _NEVER

    @property
    def has_company(self) -> bool:
        return self.knows_voice and self._endpointer.position - self._stranger_at < _COMPANY_FOR

    @property
    def _follows_stranger(self) -> bool:
        return self._endpointer.span.start - self._stranger_at < _SAME_BREATH

    @property
    def room(self) -> Trust:
        """How far to trust an answer whose voice is not matched."""
        heard_at = max(self._stranger_at, self._unlike_user_at)
        is_alone = self._endpointer.position - heard_at >= _WARY_FOR and not self.voices.has_company
        if self.cannot_match:
            return "unknown"
        return "company" if self.knows_voice and not is_alone else "alone"

    @property
    def trust(self) -> Trust:
        """In the present speech. Until a voice has been learnt, any one is the user's."""
        if self.voice.approves or not (self.knows_voice or self.cannot_match):
            return "user"
        return self.room

    def is_strangers(self, meaning: Meaning, *, is_whole: bool = True) -> bool | None:
        """None where more of the speech would tell."""
        speaker = self.voice.speaker
        if speaker is Speaker.USER or not self.knows_voice or meaning.says_its_me:
            return False
        if meaning.is_only_name and not is_far(self.voice.whole):
            return False  # A call is drawn out, unlike talk. It orders nothing, and what follows will tell.
        if not is_whole:
            return is_far(self.voice.whole) or None
        if meaning.is_named and self.voice.may_be_users_call:
            return False
        is_more = self._follows_stranger and self.voice.leans_to_other and not meaning.is_named
        return speaker is Speaker.OTHER or is_more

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

    @property
    def is_crowded(self) -> bool:
        return self.joins_talk or self.voices.is_conversation or self._is_far_off

    @property
    def _is_far_off(self) -> bool:
        return self.voices.is_faint and self.voices.has_company

    def is_for_agent(self, meaning: Meaning, *, is_whole: bool) -> bool | None:
        """Of speech that nobody has asked for. Only the user gives orders, and anyone may call a stop."""
        since_order = self._endpointer.span.start - self._ordered_at
        is_strangers = self.is_strangers(meaning, is_whole=is_whole)
        if self._endpointer.rules.required_name or self._is_far_off:
            meant = meaning.is_named and not is_strangers
        elif meaning.is_outcry and (meaning.is_emphatic or not self.is_crowded):
            # In a conversation, or in another voice, it may yet turn out to be the start of a story.
            meant = is_whole or not (self.is_crowded or is_strangers) or None
        elif is_strangers:
            meant = False
        elif (meaning.corrects and since_order < _CORRECTED_WITHIN) or (
            meaning.objects and is_whole and since_order < _OBJECTED_WITHIN and not self.has_company
        ):
            meant = meaning.is_named or not self.is_crowded
        else:
            meant = meaning.is_named if self.is_crowded else meaning.is_addressed
        return meant and not self.is_echo

    def verdict(
        self, meaning: Meaning, *, is_answer: bool, is_over_talk: bool = False, is_afterthought: bool = False
    ) -> Verdict:
        """On claimed speech. `is_over_talk` if it came over a part of the reply that asks for no answer, and
        `is_afterthought` if it came after a whole utterance, with no question between."""
        if meaning.is_noise:
            return Verdict.NOTHING
        if self.is_echo:
            return Verdict.ECHO
        if self.is_strangers(meaning) and not meaning.is_outcry and not self._endpointer.is_held:
            return Verdict.STRANGER
        if is_afterthought and meaning.is_aside and not meaning.control:
            return Verdict.ASIDE
        is_doubtful = self.voices.is_faint and not self._is_vouched_for and not meaning.is_named
        # A lone answer is let through even if it is faint.
        if is_doubtful and (self.voices.has_company or not (is_answer or meaning.is_protest)):
            return Verdict.OTHERS
        return Verdict.NOTHING if is_over_talk and meaning.follows_along else Verdict.WORDS

    def continues(self, meaning: Meaning, *, is_apart: bool) -> bool:
        """Whether words are the rest of the utterance before. `is_apart` if that stands by itself."""
        is_own = meaning.is_farewell or meaning.control or self.is_strangers_stop
        return not is_own and (meaning.goes_on or not is_apart)

    def follows_other_speech(self, at: int) -> bool:
        return at - self._endpointer.span.start > _OWN_ONSET

    def louder_voice(self, *, is_claimed: bool) -> int | None:
        """Where one has just come in. Claimed words are only given up for it on strong evidence."""
        return None if self._is_vouched_for else self.voices.takeover(surely=is_claimed)

    def next_phrase(self, after: int) -> int | None:
        """Where the speech went on after a breath, which may have been a change of speaker."""
        at, end = self._endpointer.resumed_at, self._endpointer.speech_end
        return max(at, end - _FURTHEST_BACK) if at > after else None
