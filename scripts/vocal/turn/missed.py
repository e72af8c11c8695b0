"""Speech that was left out: when the user is told, what vocal says of it, and what "send that" sends."""

from dataclasses import dataclass

from vocal.turn import commands as c
from vocal.turn.judge import Reason

KEPT_S = 60.0
_STRETCH_S = 15.0
"""Speech with no gap longer than this is one stretch, and gets one cue."""
_WHY = {
    Reason.UNCLEAR: "I could not make it out",
    Reason.OTHER_VOICE: "it did not sound like your voice",
    Reason.FAINT: "it was much fainter than your voice",
    Reason.FOLLOWING: "it sounded as if you were only following along",
    Reason.UNADDRESSED: "it did not begin with {name}",
}


@dataclass(frozen=True)
class _Piece:
    left_out: c.LeftOut
    at_s: float
    stretch: int


def why(reason: Reason, name: str) -> str:
    return _WHY[reason].format(name=f'"{name}"')


class Missed:
    """It holds no words and no sound."""

    def __init__(self) -> None:
        self._pieces: list[_Piece] = []
        self._now_s, self._stretch = 0.0, 0
        self._told_at_s = -KEPT_S
        self.is_latest = False
        """The user has said nothing else to the agent since, so "that" can only mean this."""

    def tick(self, elapsed_s: float) -> None:
        self._now_s = elapsed_s
        self._pieces = [one for one in self._pieces if elapsed_s - one.at_s <= KEPT_S]

    def add(self, left_out: c.LeftOut, length_s: float) -> bool:
        """True if it begins a stretch that the user is to be told of."""
        if not left_out.reason.is_listed:
            return False
        kind = (True, left_out.reason, left_out.is_near)
        told = [
            one
            for one in self._pieces
            if (one.left_out.is_told, one.left_out.reason, one.left_out.is_near) == kind
        ]
        goes_on = self.is_latest and bool(told) and self._now_s - length_s - told[-1].at_s <= _STRETCH_S
        self._stretch += not goes_on
        self._pieces.append(_Piece(left_out, self._now_s, told[-1].stretch if goes_on else self._stretch))
        if is_news := left_out.is_told and not goes_on:
            self.is_latest, self._told_at_s = True, self._now_s
        return is_news

    @property
    def has_any(self) -> bool:
        return any(one.left_out.is_told for one in self._pieces)

    @property
    def was_just_told(self) -> bool:
        """Only then does "send that" need no name, since people also say it on the phone."""
        return self.is_latest and self._now_s - self._told_at_s <= _STRETCH_S

    def _last_stretch(self) -> list[c.LeftOut]:
        """The user's own comes before any that was later."""
        pieces = [one for one in self._pieces if one.left_out.is_told] or self._pieces
        return [one.left_out for one in pieces if one.stretch == pieces[-1].stretch]

    def explain(self, name: str) -> str:
        if not (stretch := self._last_stretch()):
            return "I have left nothing out in the last minute."
        self.is_latest, self._told_at_s = True, self._now_s
        reason = why(stretch[-1].reason, name)
        return f'I left something out, because {reason}. You can say "send that" to deliver it.'

    def take(self, within: range | None = None) -> list[c.LeftOut]:
        """What began at those positions, or else what "that" means."""
        if within is None:
            stretch = self._last_stretch() if self.is_latest else []
        else:
            stretch = [one.left_out for one in self._pieces if one.left_out.start in within]
        self._pieces = [one for one in self._pieces if one.left_out not in stretch]
        return stretch
