"""A recording in place of the microphone."""

import time

import numpy as np

from vocal.audio.microphone import Block
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, join, peak, silence
from vocal.audio.speaker import Speaker
from vocal.audio.vad import FRAME

_LEAST_PEAK = 0.1
_LAST_PAUSE = 8 * FRAME
"""A recording that is cut right after its last word is judged like any other pause."""
_ROOM_TONE = np.float32(1e-6)
"""Exact zeros would be taken for a muted microphone."""


def levelled(samples: Samples) -> Samples:
    """A faint recording, raised to where a microphone's own gain would have put it."""
    level = peak(samples)
    return samples * np.float32(_LEAST_PEAK / level) if 0 < level < _LEAST_PEAK else samples


class FileLink:
    """Delivers the recording as fast as it is read.

    With a `speaker`, the recording stands still while a reply plays there. With none, a reply takes up its
    share of the recording's time, unheard. A `paced` link is a quiet room that never ends, in which each
    recording plays at its own speed.
    """

    def __init__(self, samples: Samples, speaker: Speaker | None = None, *, paced: bool = False) -> None:
        self.speaker = speaker or Speaker(SPEECH_RATE_HZ)
        self.live, self.duplex = paced, paced or speaker is None
        self._plays_along = speaker is None
        self.play(samples if paced else join([samples, silence(_LAST_PAUSE)]))

    def play(self, samples: Samples) -> None:
        self.left = samples
        self._due_at = time.monotonic()

    def read(self) -> Block | None:
        taken, self.left = self.left[:FRAME], self.left[FRAME:]
        if self.live:
            self._keep_time(is_playing=bool(len(taken)))
            taken = np.pad(taken, (0, FRAME - len(taken))) + _ROOM_TONE
        if not len(taken):
            return None
        reference = self.speaker.pull(len(taken))[0] if self._plays_along else silence(len(taken))
        return Block(taken, reference, self._due_at if self.live else time.monotonic())

    def _keep_time(self, *, is_playing: bool) -> None:
        if not is_playing:  # Silence that nobody read is not worth catching up on.
            self._due_at = max(self._due_at, time.monotonic() - 1)
        self._due_at += FRAME / SPEECH_RATE_HZ
        time.sleep(max(0.0, self._due_at - time.monotonic()))
