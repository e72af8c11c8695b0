"""Takes our own voice out of the microphone.

AEC3 runs only while there can be an echo, since on headphones it suppresses the user. Where it can't
work, the microphone is shut for as long as the echo lasts.
"""

import logging
from typing import Any

from vocal.audio.echo_path import STEP, EchoPath
from vocal.audio.linear_echo import LinearCanceller
from vocal.audio.samples import SPEECH_RATE_HZ, Framer, Samples, join, silence

log = logging.getLogger(__name__)
_LONGEST_CANCELLED = 48
"""In steps of 10 ms. AEC3 holds at 450 ms of delay and fails at 600."""
_USUAL_DELAY = 25
_REVERB = 12
_GIVEN_UP_FOR = 6000


class EchoFilter:
    def __init__(self) -> None:
        self.shut = False
        """The user wants no listening while a reply plays."""
        self.path = EchoPath()
        self._heard, self._played = Framer(STEP), Framer(STEP)
        self._canceller: Any = None
        self._linear: LinearCanceller | None = None
        self._given_up_until = 0

    @property
    def has_given_up(self) -> bool:
        return not self.shut and self.path.position < self._given_up_until

    def give_up(self, reason: str) -> None:
        """Go half-duplex for a minute. After that the canceller gets another chance."""
        if not self.shut and not self.has_given_up:
            log.warning(
                "The echo can't be cancelled (%s), so vocal is half-duplex: it won't listen while it speaks. "
                "Use headphones to interrupt.",
                reason,
            )
        self._given_up_until = self.path.position + _GIVEN_UP_FOR

    def feed(self, heard: Samples, played: Samples) -> tuple[Samples, Samples]:
        """The microphone without the speaker, twice: to detect speech in, and to transcribe.

        Both arguments cover the same time.
        """
        steps = list(map(self._step, self._heard.feed(heard), self._played.feed(played)))
        return join(strict for strict, _ in steps), join(gentle for _, gentle in steps)

    def _step(self, heard: Samples, played: Samples) -> tuple[Samples, Samples]:
        path = self.path
        path.feed(heard, played)
        if (path.delay or 0) > _LONGEST_CANCELLED:
            self.give_up(f"it comes back {10 * (path.delay or 0)} ms late")
        delay = 0 if path.absent else _USUAL_DELAY if path.delay is None else path.delay
        if self.shut or self.has_given_up:
            # The transcriber gets the echo's tail, since a prompt answer has its first sound in there.
            detected = silence(STEP) if path.quiet_for <= delay + _REVERB // 2 else heard
            return detected, silence(STEP) if path.quiet_for <= delay else heard
        if path.quiet_for > 100:
            return heard, heard
        if self._canceller is None:
            from pywebrtc_audio import EchoCanceller

            self._canceller = EchoCanceller(SPEECH_RATE_HZ)
        strict: Samples = self._canceller.process(heard, played)
        if path.delay is not None and (not self._linear or abs(self._linear.delay - path.delay) > 1):
            self._linear = LinearCanceller(path)
        gentle = self._linear.step(heard, played) if self._linear else None
        if path.absent or path.quiet_for > delay + _REVERB:
            return heard, heard
        return strict, strict if gentle is None else gentle
