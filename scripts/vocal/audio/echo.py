"""Takes our own voice out of the microphone.

AEC3 counts only where there is an echo, since on headphones it suppresses the user. For the half second that
it takes to find that out, the microphone's sound waits here. As a last resort the microphone is shut for as
long as the echo lasts.
"""

import logging
from collections import deque
from typing import Any

from vocal.audio.double_talk import DoubleTalk
from vocal.audio.echo_path import LONGEST_DELAY, STEP, WINDOW, EchoPath, level
from vocal.audio.linear_echo import LinearCanceller
from vocal.audio.samples import SPEECH_RATE_HZ, Framer, Samples, join, silence

log = logging.getLogger(__name__)
_LONGEST_CANCELLED = 42
"""In steps of 10 ms. AEC3 holds at 450 ms of delay and fails at 600, so for more the reference waits."""
_USUAL_DELAY = 25
_REVERB = 12
_LONGEST_RINGING = 70
_RINGING_DECAY = 0.92
_SINCE_A_MOVE = 45
_GIVEN_UP_FOR = 3000
_DRIFTS_AFTER = 100
"""In a silence this long the echo may have moved unseen."""
_FLOOR = 1e-7
"""-140 dB. On exact zeros AEC3's state sinks into denormal numbers, 12 times slower on an Intel core."""


class EchoFilter:
    def __init__(self) -> None:
        self.shut = False
        """The user wants no listening while a reply plays."""
        self.path = EchoPath()
        self._heard, self._played = Framer(STEP), Framer(STEP)
        self._canceller: Any = None
        self._linear: LinearCanceller | None = None
        self._double_talk = DoubleTalk()
        self._given_up_until = self._held_back = 0
        self._recent = deque([silence(STEP)] * (LONGEST_DELAY + 1), LONGEST_DELAY + 1)
        self._ringing = 0.0
        self._waiting: list[tuple[Samples, tuple[Samples, Samples]]] = []
        """Steps as they were heard, and as they are without an echo."""
        self.has_second_sound = False
        """Something other than the echo is plain in the microphone."""

    @property
    def is_masking(self) -> bool:
        """Whether a canceller may be hiding some of the user's voice."""
        return self.path.delay is not None and self.path.quiet_for < 15

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    @property
    def has_given_up(self) -> bool:
        return not self.shut and self.path.position < self._given_up_until

    def give_up(self, reason: str) -> None:
        """Go half-duplex for half a minute. After that the canceller gets another chance."""
        if not self.shut and not self.has_given_up:
            log.warning(
                "The echo can't be cancelled (%s), so vocal is half-duplex: it won't listen while it speaks. "
                "Use headphones to interrupt.",
                reason,
            )
        self._given_up_until = self.path.position + _GIVEN_UP_FOR

    def feed(self, heard: Samples, played: Samples) -> tuple[Samples, Samples]:
        """The microphone without the speaker, twice: to detect speech in, and to transcribe.

        Both arguments cover the same time. Nothing comes while it `is_waiting`, and then all of that at once.
        """
        steps = []
        for step, reference in zip(self._heard.feed(heard), self._played.feed(played), strict=True):
            self._waiting.append((step, self._step(step, reference)))
            if self.shut or not self.path.is_sought:
                is_clean = self.path.absent and not (self.shut or self.has_given_up)
                steps += [(raw, raw) if is_clean else cancelled for raw, cancelled in self._waiting]
                self._waiting = []
        return join(strict for strict, _ in steps), join(gentle for _, gentle in steps)

    def _step(self, heard: Samples, played: Samples) -> tuple[Samples, Samples]:
        path = self.path
        was_quiet_for, self.has_second_sound = path.quiet_for, False
        path.feed(heard, played)
        if self._linear and not path.quiet_for and was_quiet_for > _DRIFTS_AFTER:
            self._linear.distrust()
        self._recent.append(played)
        delay = 0 if path.absent else _USUAL_DELAY if path.delay is None else path.delay
        if path.quiet_for > max(100, delay + _LONGEST_RINGING):
            return heard, heard
        self._ringing = max(_RINGING_DECAY * self._ringing, path.gain * level(self._recent[-1 - delay]))
        if self.shut or self.has_given_up:
            # The transcriber gets the echo's tail, since a prompt answer has its first sound in there.
            detected = silence(STEP) if path.quiet_for <= delay + _REVERB // 2 else heard
            return detected, silence(STEP) if path.quiet_for <= delay else heard
        strict = self._suppress(heard, delay)
        if path.delay is not None and (not self._linear or abs(self._linear.delay - path.delay) > 1):
            self._linear = LinearCanceller(path, _SINCE_A_MOVE if self._linear else WINDOW)
            self._double_talk = DoubleTalk()
        gentle = strict
        if self._linear and path.delay is not None:
            rest = self._linear.step(heard, played)
            self.has_second_sound = self._double_talk.feed(
                self._linear.rest_level, self._ringing, may_be_voice=rest is not None
            )
            if rest is not None:
                strict, gentle = rest if self.has_second_sound else strict, rest
        has_died_away = path.quiet_for > delay + _REVERB and level(heard) > self._ringing
        return (heard, heard) if has_died_away else (strict, gentle)

    def _suppress(self, heard: Samples, delay: int) -> Samples:
        if self.path.delay is not None and not 0 <= delay - self._held_back <= _LONGEST_CANCELLED:
            self._canceller, self._held_back = None, max(0, delay - _USUAL_DELAY)
        if self._canceller is None:
            from pywebrtc_audio import EchoCanceller

            self._canceller = EchoCanceller(SPEECH_RATE_HZ)
        strict: Samples = self._canceller.process(heard, self._recent[-1 - self._held_back] + _FLOOR)
        return strict
