"""Turns the microphone into frames: echo out, speech found, and the voice lowered without asking anyone."""

import math

from vocal.audio import vad
from vocal.audio.echo import EchoFilter
from vocal.audio.echo_check import beyond_echo
from vocal.audio.echo_path import STEP, level
from vocal.audio.frame import LIKELY_VOICE, NO_ECHO, ONSET_FRAMES, PAUSE_FRAMES, Frame
from vocal.audio.microphone import Block
from vocal.audio.samples import Framer, Samples, count, join
from vocal.audio.speaker import LOWERED, Speaker
from vocal.audio.vad import FRAME, SPEECH_OFF, SPEECH_ON, Vad

_TELLS_AFTER = count(0.16)
"""Less of a burst may not show an echo whose delay is still unknown."""
_SUSPECTED_FOR = count(0.13)
"""The first frame of speech holds the voice for this long, where a second sound is plain beside the echo."""


class Detector:
    def __init__(self, speaker: Speaker) -> None:
        self.echo = EchoFilter()
        self.yields = False
        """Whether speech lowers the voice at once. What then becomes of the reply is the core's to say."""
        self.position = self.speech_end = 0
        self._speaker, self._vad = speaker, Vad()
        self._framers = Framer(FRAME), Framer(FRAME)
        self._start: int | None = None
        """Of the burst of speech that is under way."""
        self._run = self._beyond = self._looked_until = self._suspected_until = 0

    @staticmethod
    def load() -> None:
        import pywebrtc_audio  # noqa: F401
        import soxr  # noqa: F401

        vad.load()

    def adjust(self, yields: bool, is_shut: bool) -> None:
        self.yields, self.echo.shut = yields, is_shut

    def give_up(self) -> None:
        self.echo.give_up("vocal keeps hearing itself")

    def feed(self, block: Block, *, is_live: bool = True) -> list[tuple[Frame, Samples]]:
        """Each frame comes with the sound to transcribe."""
        strict, gentle = self.echo.feed(block.samples, block.reference)
        detected, kept = self._framers[0].feed(strict), self._framers[1].feed(gentle)
        if not detected:
            return []
        has_signal = bool(block.samples.any()) if is_live and not block.is_shut else None
        flags = has_signal, self.echo.is_masking, self.echo.has_given_up
        frames = []
        for probability, samples in zip(self._vad.probabilities(join(detected)), kept, strict=True):
            is_opening = self._start is None or self.position < self._suspected_until
            self._follow(probability)
            if is_opening and self.echo.has_second_sound and probability >= SPEECH_ON:
                self._suspected_until = self.position + _SUSPECTED_FOR
            level_db = round(20 * math.log10(level(samples) + 1e-9), 2)
            frames.append((Frame(block.at, round(probability, 4), level_db, self._beyond, *flags), samples))
        is_held = self.position < self._suspected_until or (
            self._start is not None and self._beyond >= LIKELY_VOICE
        )
        limit = 0.0 if is_held else 1.0 if self._start is None else LOWERED
        self._speaker.limit = limit if self.yields else 1.0
        return frames

    def _follow(self, probability: float) -> None:
        self.position += FRAME
        is_voiced = probability >= (SPEECH_OFF if self._start is not None or self._run else SPEECH_ON)
        self._run = self._run + 1 if is_voiced else 0
        if self._start is None:
            if self._run < ONSET_FRAMES:
                return
            self._start, self._beyond, self._looked_until = self.position - self._run * FRAME, 0, 0
        if is_voiced:
            self.speech_end = self.position
        start, end = self._start, self.speech_end
        is_over = self.position - end >= PAUSE_FRAMES * FRAME
        # Looking is costly, so it gets rarer as a doubt goes on.
        is_due = end - self._looked_until >= (1 if is_over else max(FRAME, (end - start) // 5))
        is_settled = self._beyond >= NO_ECHO and self._looked_until - start >= _TELLS_AFTER
        if is_due and not is_settled:
            is_second = self.echo.has_second_sound
            steps = beyond_echo(self.echo.path, start // STEP, end // STEP, has_second_sound=is_second)
            self._beyond, self._looked_until = NO_ECHO if steps is None else steps * STEP, end
        if is_over:
            self._start = None
