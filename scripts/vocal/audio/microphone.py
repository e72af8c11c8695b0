"""The microphone, in step with what the speaker was playing."""

import threading
import time
from collections import deque
from dataclasses import dataclass, replace

from vocal import system
from vocal.audio import devices, permission
from vocal.audio.reference import Reference
from vocal.audio.samples import SPEECH_RATE_HZ, Downmix, Resampler, Samples, join, silence
from vocal.audio.speaker import DeviceSpeaker
from vocal.errors import UnavailableError

_MOST_BLOCKS = 40_000
"""At least three minutes of both streams. Beyond that the reader is stuck, and new sound is dropped."""
_DOZE_S = 0.16
_LONGEST_READ_S = 0.25


@dataclass(frozen=True)
class Block:
    samples: Samples
    reference: Samples
    """What the speaker was given during the same time."""
    at: float
    """When its last sample arrived, on the monotonic clock."""
    is_shut: bool = False
    """The microphone is closed on purpose, so these zeros are no fault."""
    is_held: bool = False
    """The user is holding the talk button."""
    is_filler: bool = False
    """It stands in for a page that has gone."""
    is_away: bool = False
    """There is no page, so nothing is on its way."""

    def silenced(self) -> "Block":
        return replace(self, samples=silence(len(self.samples)), is_shut=True)


def muted() -> UnavailableError:
    return UnavailableError(
        "The microphone gave only zeros: it is muted or cut off.", system.here.advice.no_signal
    )


class Microphone:
    """Open for the length of a `with` block. Nothing is lost while the reader is busy, for minutes."""

    def __init__(self, device: str | None, speaker: DeviceSpeaker | None = None) -> None:
        # Both callbacks feed one queue, so its order records what was playing as each block came in.
        self._queue: deque[tuple[Samples, float | None]] = deque()
        self._is_due = threading.Event()
        self._doze_s = self._read_at = 0.0
        permission.require(device)
        self._stream = devices.Stream("input", device, self._on_block)
        self._speaker = speaker
        self._downmix = Downmix()
        self._resampler = Resampler(self._stream.rate_hz, SPEECH_RATE_HZ, live=True)
        self._reference_resampler: Resampler | None = None
        self._reference = Reference()

    def __enter__(self) -> "Microphone":
        if self._speaker:
            self._speaker.on_speech = lambda samples: self._put(samples, None)
        self._stream.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._speaker:
            self._speaker.on_speech = None
        self._stream.close()

    def doze(self, is_dozing: bool) -> None:
        """Have sound gather for a moment before `read` gives it. Each waking costs the processor."""
        self._doze_s = _DOZE_S * is_dozing
        if not is_dozing:
            self._is_due.set()

    def _on_block(self, block: Samples) -> None:
        self._put(block.copy(), now := time.monotonic())
        if now >= self._read_at + self._doze_s:
            self._is_due.set()

    def _put(self, samples: Samples, at: float | None) -> None:
        if len(self._queue) < _MOST_BLOCKS:
            self._queue.append((samples, at))

    def read(self) -> Block:
        while True:
            self._is_due.wait(0.05 + self._doze_s)
            self._is_due.clear()
            self._stream.check()
            if block := self._gathered():
                return block

    def _gathered(self) -> Block | None:
        heard: list[Samples] = []
        played: list[Samples] = []
        left = _LONGEST_READ_S * SPEECH_RATE_HZ
        while self._queue and left > 0:
            samples, at = self._queue.popleft()
            if at is None:
                self._add_reference(samples)
                continue
            heard.append(self._resampler.feed(self._downmix.feed(samples)))
            played.append(self._reference.take(len(heard[-1])))
            self._read_at, left = at, left - len(heard[-1])
        if left <= 0:
            self._is_due.set()
        return Block(join(heard), join(played), self._read_at) if heard else None

    def _add_reference(self, samples: Samples) -> None:
        assert self._speaker
        if not self._reference_resampler:
            self._reference_resampler = Resampler(self._speaker.rate_hz, SPEECH_RATE_HZ, live=True)
        self._reference.add(self._reference_resampler.feed(samples))
