"""What is known of the room and of the present speech, apart from its words."""

from collections import deque

from vocal.audio.frame import LIKELY_VOICE, SURE_VOICE
from vocal.audio.samples import count
from vocal.hearing.heard import Heard
from vocal.hearing.voice.matcher import Known
from vocal.hearing.who import Speaker, by_voice, is_unlike_user, who
from vocal.turn.endpoint import Endpointer
from vocal.turn.levels import Levels
from vocal.turn.meaning import Meaning

_NEVER = -(2**62)
_SAME_BREATH = count(1.5)
"""A few words this soon after someone else's are likely theirs too."""
_COMPANY_FOR = count(120)
_MOST_ECHOES = 6


class Scene:
    def __init__(self, endpointer: Endpointer) -> None:
        self._endpointer = endpointer
        self.levels = Levels()
        self.known = Known.ANYONE
        self._other_at = self._doubt_at = self._unlike_at = _NEVER
        """When there was last a voice that was another's, one that may have been, and one a little odd."""
        self._beyond_echo = self._beyond_echo_before = 0
        self._echoes: deque[int] = deque(maxlen=_MOST_ECHOES)

    def begin(self) -> None:
        self.levels.begin(self._endpointer.span.start)
        self._beyond_echo_before = 0

    def forget(self) -> None:
        """There is another microphone."""
        self.levels.forget()
        self._other_at = self._doubt_at = self._unlike_at = _NEVER

    def speaker(
        self, heard: Heard, meaning: Meaning, *, is_whole: bool, began: int, is_faint: bool
    ) -> Speaker:
        follows_other = (
            self.known is Known.USER and began - self._other_at < _SAME_BREATH and not meaning.stop
        )
        found = who(
            heard,
            is_whole=is_whole,
            calls=meaning.is_named,
            is_faint=is_faint,
            follows_other=follows_other,
            had_no_company=not (is_faint or self._is_recent(self._doubt_at)),
        )
        # A call orders nothing, and what follows it will tell.
        return Speaker.UNSURE if found is Speaker.OTHER and meaning.is_only_name else found

    def _is_recent(self, at: int) -> bool:
        return self._endpointer.position - at < _COMPANY_FOR

    def note_voice(self, heard: Heard, speaker: Speaker) -> None:
        """Of speech that is not taken for another's. A slight doubt lasts until the user is matched."""
        if speaker is Speaker.USER:
            self._unlike_at = _NEVER
        elif by_voice(heard.voice) is Speaker.OTHER:
            self.note_doubt()
        elif is_unlike_user(heard):
            self._unlike_at = self._endpointer.position

    def note_other(self, until: int) -> None:
        self._other_at = self._doubt_at = max(until, self._other_at)

    def note_doubt(self, *, was_other: bool = False) -> None:
        """A voice may be someone else's. One that `was_other` has said that it is the user's."""
        self._doubt_at, self._other_at = self._endpointer.position, _NEVER if was_other else self._other_at

    @property
    def has_company(self) -> bool:
        """Whether speech is matched to a voice before it is taken."""
        return self.known is Known.USER and self._endpointer.position - self._other_at < _COMPANY_FOR // 2

    @property
    def is_alone(self) -> bool:
        """Whether a word that is too short to match can only be the user's."""
        is_quiet = not (self._is_recent(max(self._doubt_at, self._unlike_at)) or self.levels.has_company)
        return self.known is not Known.FAILING and (is_quiet or not self.matches_voices)

    @property
    def matches_voices(self) -> bool:
        """Whether speech is compared with a voice, or would be if the encoder worked."""
        return self.known not in (Known.ANYONE, Known.NOBODY)

    @property
    def can_prove(self) -> bool:
        """Whether any speech could approve a risk."""
        return self.known not in (Known.NOBODY, Known.FAILING)

    def note_echo(self, beyond_echo: int, *, is_pause: bool) -> None:
        """A loud voice is beyond the echo at once, and a soft one when ours has been lowered."""
        self._beyond_echo = beyond_echo
        if is_pause:
            self._beyond_echo_before = max(self._beyond_echo_before, beyond_echo)

    @property
    def is_echo(self) -> bool:
        return max(self._beyond_echo, self._beyond_echo_before) < SURE_VOICE

    @property
    def may_be_voice(self) -> bool:
        """Enough to hold the reply for."""
        return max(self._beyond_echo, self._beyond_echo_before) >= LIKELY_VOICE

    def echoes_too_often(self) -> bool:
        """Count one more echo that has lowered a reply. A short one is hardly noticed."""
        span = self._endpointer.span
        if span.end - span.start < count(0.45):
            return False
        self._echoes.append(span.end)
        return len(self._echoes) == _MOST_ECHOES and span.end - self._echoes[0] < count(15)
