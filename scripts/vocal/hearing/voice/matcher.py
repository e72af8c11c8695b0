"""The voices in a room: the user's, and those of the others who have been heard."""

from dataclasses import dataclass

from vocal.hearing.voice.profile import LEAST_LEARNT_S, SETTLED_AFTER_S, Profile, Voiceprint

_MOST_OTHERS = 4
_SAME_OTHER = 1.5
"""Nearer than this to someone already heard, it is that person again."""
_MAY_BE_SAME = 2.0


@dataclass(frozen=True)
class Match:
    """Distances, where one person's utterances lie at about 1. Nothing in it could identify anyone."""

    speech_s: float
    user: float | None = None
    """None until their voice is known."""
    other: float | None = None
    """From the nearest of the others, if any have been heard."""
    is_early: bool = False
    """Little of the user's speech has been learnt."""


def _with(voices: list[Voiceprint], heard: Voiceprint) -> list[Voiceprint]:
    """The latest first, with one entry for each person."""
    if heard.speech_s < LEAST_LEARNT_S:
        return voices
    nearest = min(voices, key=lambda voice: voice.distance(heard), default=None)
    if nearest and nearest.distance(heard) < _SAME_OTHER:
        voices, heard = [voice for voice in voices if voice is not nearest], nearest.joined(heard)
    return [heard, *voices][:_MOST_OTHERS]


class Matcher:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._others: list[Voiceprint] = []
        """In memory only. A voice like the user's is easier to tell from theirs once it has been heard."""
        self._callers: list[Voiceprint] = []
        """Whoever calls the agent may be the user on a bad day, so they never count against the user."""

    def match(self, heard: Voiceprint) -> Match:
        other = min((voice.distance(heard) for voice in self._others), default=None)
        is_early = self.profile.speech_s < SETTLED_AFTER_S
        return Match(heard.speech_s, self.profile.distance(heard), other, is_early)

    def learn(self, heard: Voiceprint) -> None:
        self.profile = self.profile.learnt(heard)

    def leave_out(self, heard: Voiceprint) -> None:
        self._others = _with(self._others, heard)

    def turn_away(self, heard: Voiceprint) -> None:
        self._callers = _with(self._callers, heard)

    def take_back(self, heard: Voiceprint) -> None:
        """The speaker says that they are the user. What was left out of that voice becomes theirs."""
        nearest = min(self._others + self._callers, key=lambda voice: voice.distance(heard), default=None)
        if nearest and nearest.distance(heard) < _MAY_BE_SAME:
            heard = nearest.joined(heard)
            self._others, self._callers = (
                [voice for voice in voices if voice is not nearest and voice.distance(heard) >= _SAME_OTHER]
                for voices in (self._others, self._callers)
            )
            self.profile = self.profile.widened(heard)
