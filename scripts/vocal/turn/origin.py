"""Who is making the present speech: the user, someone else, or our own speaker."""

from vocal.audio.samples import count
from vocal.turn import address, phrases
from vocal.turn.endpoint import Endpointer
from vocal.turn.events import Claimed
from vocal.turn.interruption import Verdict
from vocal.turn.own_voice import BeyondEcho, OwnVoice
from vocal.turn.voices import Voices

_OWN_ONSET = count(0.2)
"""The soft start of a word. Speech before that is someone else's."""
_FURTHEST_BACK = count(2.5)
_FAINT_WAIT = count(1.5)
"""Faint words may be someone else's, so the user gets this long to speak up."""


class Origin:
    def __init__(self, endpointer: Endpointer, beyond_echo: BeyondEcho) -> None:
        self._endpointer = endpointer
        self.voices, self.own_voice = Voices(), OwnVoice(beyond_echo)
        self.stands_out = False
        """The speech can be the user's, going by its level."""
        self.joins_talk = False
        """It goes on from talk for someone else, after only a breath."""
        self.claimed = Claimed()

    def begin(self) -> None:
        self.voices.begin(self._endpointer.span.start)
        self.own_voice.begin()
        self.stands_out, self.joins_talk, self.claimed = False, False, Claimed()

    @property
    def is_echo(self) -> bool:
        return self.own_voice.explains(self._endpointer.span)

    def may_be_user(self) -> bool:
        return self.own_voice.may_be_user(self._endpointer.span)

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

    def is_for_agent(self, text: str) -> bool | None:
        """People say "wait" to each other, so that counts only from a user who is talking to nobody."""
        rules, voices = self._endpointer.rules, self.voices
        is_crowded = self.joins_talk or voices.is_conversation or (voices.is_faint and voices.has_company)
        meant = address.is_for_agent(text, rules.name, by_name_only=is_crowded or bool(rules.required_name))
        return meant and not self.is_echo

    def objection(self, text: str = "", *, is_answer: bool) -> Verdict | None:
        """Why claimed speech is not the user's. A lone answer is let through even if it is faint."""
        if self.is_echo:
            return Verdict.ECHO
        name = self._endpointer.rules.name
        is_called = bool(name) and address.after_name(text, name) is not None
        if not self.voices.is_faint or self._is_vouched_for or is_called:
            return None
        is_excused = not self.voices.has_company and (is_answer or phrases.is_protest(text))
        return None if is_excused else Verdict.OTHERS

    def follows_other_speech(self, at: int) -> bool:
        return at - self._endpointer.span.start > _OWN_ONSET

    def louder_voice(self, *, is_claimed: bool) -> int | None:
        """Where one has just come in. Claimed words are only given up for it on strong evidence."""
        return None if self._is_vouched_for else self.voices.takeover(surely=is_claimed)

    def next_phrase(self, after: int) -> int | None:
        """Where the speech went on after a breath, which may have been a change of speaker."""
        at, end = self._endpointer.resumed_at, self._endpointer.speech_end
        return max(at, end - _FURTHEST_BACK) if at > after else None
