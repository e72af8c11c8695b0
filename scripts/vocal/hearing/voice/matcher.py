"""The voices in a room: the user's, and those of the others who have been heard."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from vocal.hearing.voice.profile import LEAST_LEARNT_S, SAME_PERSON, SETTLED_AFTER_S, Profile, Voiceprint

_MOST_OTHERS = 4
_MAY_BE_SAME = 2.0
Whose = Literal["user", "other", "caller", "claimed", "guest", "vouched for"]
"""A caller was left out, though they used the agent's name or sounded like the user. One who has claimed to
be the user is a guest, until a key has vouched for them."""


class Known(Enum):
    """Whose voice there is to match speech to."""

    ANYONE = "any voice is the user's"
    """Matching is off."""
    NOBODY = "none has been learnt yet"
    FIRST = "only that of a first utterance or two"
    USER = "the user's"
    FAILING = "voices can't be matched"


@dataclass(frozen=True)
class Match:
    """Distances, where one person's utterances lie at about 1. Nothing in it could identify anyone."""

    speech_s: float
    user: float
    other: float | None = None
    """From the nearest of the others, if any have been heard."""
    is_early: bool = False
    """Little of the user's speech has been learnt."""
    is_known: bool = True
    """Otherwise the user is only whoever has spoken to the agent so far."""
    is_guest: bool = False
    """It is like a voice that has said "it's me"."""

    @property
    def may_exclude(self) -> bool:
        return self.is_known and not self.is_guest


def _with(voices: list[Voiceprint], heard: Voiceprint) -> list[Voiceprint]:
    """The latest first, with one entry for each person."""
    if heard.speech_s < LEAST_LEARNT_S:
        return voices
    nearest = min(voices, key=lambda voice: voice.distance(heard), default=None)
    if nearest and nearest.distance(heard) < SAME_PERSON:
        voices, heard = [voice for voice in voices if voice is not nearest], nearest.joined(heard)
    return [heard, *voices][:_MOST_OTHERS]


class Matcher:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._others: list[Voiceprint] = []
        """In memory only. A voice like the user's is easier to tell from theirs once it has been heard."""
        self._callers: list[Voiceprint] = []
        """Whoever calls the agent may be the user on a bad day, so they never count against the user."""
        self._guest: Voiceprint | None = None
        self._awaits_key = False

    def match(self, heard: Voiceprint) -> Match | None:
        """None until someone has spoken to the agent."""
        if (user := self.profile.distance(heard)) is None:
            return None
        other = min((voice.distance(heard) for voice in self._others), default=None)
        is_guest = bool(self._guest and self._guest.distance(heard) < min(_MAY_BE_SAME, user, other or user))
        is_early = self.profile.speech_s < SETTLED_AFTER_S
        return Match(heard.speech_s, user, other, is_early, self.profile.is_known, is_guest)

    def learn(self, heard: Voiceprint) -> None:
        """The user's own voice, after another has claimed to be theirs, means that a key proves nothing."""
        self.profile = self.profile.learnt(heard)
        self._awaits_key = self._awaits_key and heard.speech_s < LEAST_LEARNT_S

    def leave_out(self, heard: Voiceprint) -> None:
        self._others = _with(self._others, heard)

    def turn_away(self, heard: Voiceprint) -> None:
        self._callers = _with(self._callers, heard)

    def let_in(self, heard: Voiceprint) -> None:
        """The speaker says that they are the user. The voice that was left out is heard as a guest's."""
        nearest = min(self._others + self._callers, key=lambda voice: voice.distance(heard), default=None)
        if nearest and nearest.distance(heard) < _MAY_BE_SAME:
            heard = nearest.joined(heard)
            self._others, self._callers = (
                [voice for voice in voices if voice is not nearest and voice.distance(heard) >= SAME_PERSON]
                for voices in (self._others, self._callers)
            )
        elif (self.profile.distance(heard) or 0) < SAME_PERSON:
            return
        self._guest, self._awaits_key = heard, True

    def hear_guest(self, heard: Voiceprint) -> None:
        if self._guest and heard.speech_s >= LEAST_LEARNT_S:
            self._guest = self._guest.joined(heard)

    def keep_guest(self) -> None:
        """Someone at the keyboard has vouched for the voice."""
        if self._guest and self._awaits_key:
            self.profile, self._guest = self.profile.widened(self._guest), None
