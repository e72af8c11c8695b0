"""Tells when a second voice is plain in what subtracting the echo has left.

Speech is then detected in that, and not in AEC3's output, which can hide seconds of an interruption.
"""

from collections import deque

from vocal.audio.echo_path import ACTIVE

_FACTOR, _LEAST_SHARE = 3.0, 0.12
"""How far over the echo's usual remains a voice must be, and its least share of the echo itself."""
_PLAIN_AFTER, _PLAIN_FOR, _KNOWN_AFTER, _MEMORY = 3, 40, 50, 600
"""In steps of 10 ms."""


class DoubleTalk:
    def __init__(self) -> None:
        self._shares: deque[float] = deque(maxlen=_MEMORY)
        """Of the echo that was left. A loudspeaker that distorts leaves more, which raises the bar."""
        self._loud_for = self._plain_for = 0

    def feed(self, rest: float, ringing: float, *, may_be_voice: bool) -> bool:
        """Takes the levels of what is left, and of the echo as a room draws it out."""
        if ringing > 100 * ACTIVE:
            self._shares.append(rest / ringing)
        is_loud = may_be_voice and len(self._shares) >= _KNOWN_AFTER
        if is_loud:
            usual = sorted(self._shares)[len(self._shares) * 3 // 5]
            is_loud = rest > max(_LEAST_SHARE, _FACTOR * usual) * ringing + 20 * ACTIVE
        self._loud_for = self._loud_for + 1 if is_loud else 0
        self._plain_for = _PLAIN_FOR if self._loud_for >= _PLAIN_AFTER else self._plain_for - 1
        return self._plain_for > 0
