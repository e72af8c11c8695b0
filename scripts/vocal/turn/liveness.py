"""Whether the microphone is dead: muted, forbidden, or cut off by a closed lid. It then gives exact zeros.

Most microphones give a little noise all the time, so a few seconds of zeros prove one of those dead. A
headset with a noise gate gives zeros whenever its user is silent, and nothing tells that from a dead one.
"""

from enum import Enum

from vocal.audio.frame import PAUSE_FRAMES, Frame
from vocal.audio.samples import count
from vocal.audio.vad import FRAME, SPEECH_OFF

_DEAD_AFTER = count(3)
_UNHEARD_AFTER = count(10)
"""For one that has given nothing yet. The user of a gated headset has mostly spoken by then."""
_CLICK, _DROPOUT = count(0.15), count(0.3)
"""Less sound than the first, or fewer zeros than the second, show nothing."""
_GATE_HOLD = count(1)
"""A gate stays open for up to this long after speech."""
_LEAST_NOISE, _MOST_NOISE = count(1), count(120)


class News(Enum):
    DEAD = "I'm getting no sound from the microphone."
    BACK = "The microphone has sound again."


class Liveness:
    """`feed` and `went_unanswered` give what the user should be told, if anything."""

    def __init__(self) -> None:
        self.is_dead = self._is_told = False
        self.begin()

    def begin(self) -> None:
        """On a microphone that may be another."""
        self._zeros = self._sound = self._since_speech = self._noise = 0
        self._noise_needed = _LEAST_NOISE
        self._has_sounded = self._was_doubted = False

    def close(self) -> None:
        """It is closed on purpose, and judged afresh once it is open."""
        self.is_dead, self._is_told, self._zeros = False, False, 0

    @property
    def _is_ungated(self) -> bool:
        return self._noise >= self._noise_needed

    @property
    def may_be_gated(self) -> bool:
        """It has worked, and its zeros may be no more than the user's silence."""
        return self._has_sounded and not self._is_ungated

    @property
    def has_cut_speech(self) -> bool:
        """The zeros that it gives now began in the middle of a word."""
        return self._is_ungated and self._zeros >= _CLICK and self._since_speech < PAUSE_FRAMES * FRAME

    def feed(self, frame: Frame) -> News | None:
        if frame.has_signal is None:
            return None
        if not frame.has_signal:
            self._zeros, self._sound = self._zeros + FRAME, 0
            limit = _DEAD_AFTER if self._is_ungated else _UNHEARD_AFTER
            return self._die() if self._zeros >= limit and not self.may_be_gated else None
        self._sound += FRAME
        self._since_speech = 0 if frame.probability >= SPEECH_OFF else self._since_speech + FRAME
        if self._sound < _CLICK:
            return None
        if self._zeros >= _DROPOUT:
            # A gate opens again and again, so ever more unbroken noise is needed to rule one out.
            self._noise, self._noise_needed = 0, min(2 * self._noise_needed, _MOST_NOISE)
        self._noise += FRAME * (self._since_speech > _GATE_HOLD)
        was_told = self._is_told
        self._zeros, self._has_sounded, self.is_dead, self._is_told = 0, True, False, False
        return News.BACK if was_told else None

    def went_unanswered(self, waited_s: float) -> News | None:
        """A turn has listened for that long, and heard nothing."""
        return self._die() if self._zeros >= max(FRAME, count(0.9 * waited_s)) else None

    def _die(self) -> News | None:
        """What may be a gate is spoken of only once."""
        is_news = not self.is_dead and (self._is_ungated or not self._was_doubted)
        self.is_dead = True
        self._is_told |= is_news
        self._was_doubted |= not self._is_ungated
        return News.DEAD if is_news else None
