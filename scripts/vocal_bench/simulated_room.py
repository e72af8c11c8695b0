"""A room in software, which runs as fast as it is read and gives the same result every time."""

import time

import numpy as np

from vocal.audio.microphone import Block
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, silence
from vocal.audio.speaker import Speaker
from vocal_bench.acoustics import Acoustics, Leak
from vocal_bench.virtual_room import hiss

BLOCK = 320
_AUDIBLE = 0.003


class SimulatedRoom:
    """A link for the loop. Recognition takes none of its time."""

    live, duplex = False, True

    def __init__(
        self, acoustics: Acoustics | None = None, *, delay_s: float = 0.15, underrun_every_s: float = 0.0
    ) -> None:
        """No `acoustics` is headphones. Underruns stand in for a busy machine."""
        self.speaker = Speaker(SPEECH_RATE_HZ)
        self.position = 0
        self.sounding: list[int] = []
        """The end of each block in which the speaker could be heard."""
        self._leak = Leak(acoustics) if acoustics else None
        self._delay = count(delay_s)
        self._on_its_way = silence(self._delay)
        self._underrun_chance = BLOCK / count(underrun_every_s) if underrun_every_s else 0.0
        self._random = np.random.default_rng(acoustics.seed if acoustics else 0)
        self._hiss = hiss(500 * BLOCK)
        self._voices: list[tuple[int, Samples]] = []

    @property
    def now_s(self) -> float:
        return self.position / SPEECH_RATE_HZ

    def say(self, samples: Samples, after_s: float = 0.0) -> None:
        self._voices.append((self.position + count(after_s), samples))

    def change(self, acoustics: Acoustics | None) -> None:
        """As when headphones are pulled out, or the volume is turned up."""
        self._leak = Leak(acoustics) if acoustics else None

    def underrun(self, seconds: float) -> None:
        """The speaker runs dry, so all that follows is late. A negative time skips sound to catch up."""
        gap = count(seconds)
        self._on_its_way = join([silence(max(gap, 0)), self._on_its_way[max(-gap, 0) :]])

    def read(self) -> Block:
        speech, cues = self.speaker.pull(BLOCK)
        if self._random.random() < self._underrun_chance:
            late_s = (len(self._on_its_way) - self._delay) / SPEECH_RATE_HZ
            self.underrun(-late_s if late_s > 0.2 else self._random.uniform(0.02, 0.25))
        waiting = join([self._on_its_way, self._leak.feed(speech + cues) if self._leak else silence(BLOCK)])
        heard = self._hiss[self.position % len(self._hiss) :][:BLOCK] + waiting[:BLOCK]
        self._on_its_way = waiting[BLOCK:]
        for start, samples in self._voices:
            part = samples[max(self.position - start, 0) : max(self.position + BLOCK - start, 0)]
            heard[max(start - self.position, 0) :][: len(part)] += part
        self.position += BLOCK
        self._voices = [(start, sound) for start, sound in self._voices if start + len(sound) > self.position]
        if np.abs(speech).max() > _AUDIBLE:
            self.sounding.append(self.position)
        return Block(np.clip(heard, -1, 1), speech, time.monotonic())
