"""The microphone, in step with what the speaker was playing."""

import queue
import time
from dataclasses import dataclass

from vocal import environment
from vocal.audio import devices
from vocal.audio.reference import Reference
from vocal.audio.samples import SPEECH_RATE_HZ, Downmix, Resampler, Samples
from vocal.audio.speaker import DeviceSpeaker
from vocal.errors import UnavailableError

_MOST_BLOCKS = 40_000
"""At least three minutes of both streams. Beyond that the reader is stuck, and new sound is dropped."""


@dataclass(frozen=True)
class Block:
    samples: Samples
    reference: Samples
    """What the speaker was given during the same time."""
    at: float
    """When its last sample arrived, on the monotonic clock."""


def muted() -> UnavailableError:
    where = (
        "allow your terminal in System Settings, Privacy & Security, Microphone"
        if environment.is_mac()
        else "check the input in your sound settings"
    )
    return UnavailableError(
        "The microphone gave only zeros: it is muted, or this program may not use it.",
        f"Unmute it, or {where}.",
    )


class Microphone:
    """Open for the length of a `with` block. Nothing is lost while the reader is busy, for minutes."""

    def __init__(self, device: str | None, speaker: DeviceSpeaker | None = None) -> None:
        # Both callbacks feed one queue, so its order records what was playing as each block came in.
        self._queue: queue.SimpleQueue[tuple[Samples, float | None]] = queue.SimpleQueue()
        self._stream = devices.Stream("input", device, SPEECH_RATE_HZ, self._on_block)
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

    def _on_block(self, block: Samples) -> None:
        self._put(block.copy(), time.monotonic())

    def _put(self, samples: Samples, at: float | None) -> None:
        if self._queue.qsize() < _MOST_BLOCKS:
            self._queue.put((samples, at))

    def read(self) -> Block:
        while True:
            try:
                samples, at = self._queue.get(timeout=0.05)
            except queue.Empty:
                self._stream.check()
                continue
            if at is not None:
                samples = self._resampler.feed(self._downmix.feed(samples))
                return Block(samples, self._reference.take(len(samples)), at)
            assert self._speaker
            resampler = self._reference_resampler or Resampler(
                self._speaker.rate_hz, SPEECH_RATE_HZ, live=True
            )
            self._reference_resampler = resampler
            self._reference.add(resampler.feed(samples))
            if self._queue.empty():
                self._stream.check()
