"""Where speech goes: a queue that can be lowered, held and dropped, and the device that drains it."""

import time
from collections import deque
from collections.abc import Callable

import numpy as np

from vocal.audio import devices
from vocal.audio.samples import Audio, Samples, join, silence

RATE_HZ = 24_000
LOWERED = 0.06
"""-24 dB: still there, but far under a voice."""


class Speaker:
    """Queued speech. Whoever plays it calls `pull`, on any one thread."""

    latency_s = 0.0

    def __init__(self, rate_hz: int = RATE_HZ) -> None:
        self.rate_hz = rate_hz
        self.written = 0
        self.played = 0
        """Counts of speech samples. What is dropped counts as played."""
        self.sounded_at: float | None = None
        """When speech first went out since this was last set to None, on the monotonic clock."""
        self.volume = 1.0
        """1, LOWERED, or 0 to hold the speech where it is."""
        self.limit = 1.0
        """The same, as the speech detector sets it. The lower of the two counts."""
        self._gain = 1.0
        self._drop_until = 0
        self._speech: deque[Samples] = deque()
        self._cues: deque[Samples] = deque()

    @property
    def pending_s(self) -> float:
        return (self.written - max(self.played, self._drop_until)) / self.rate_hz

    @property
    def is_busy(self) -> bool:
        return bool(self._speech or self._cues)

    def set_volume(self, volume: float) -> None:
        self.volume = volume

    def write(self, samples: Samples) -> None:
        self._speech.append(samples)
        self.written += len(samples)

    def cue(self, samples: Samples) -> None:
        self._cues.append(samples)

    def drop(self) -> None:
        """Fade out, and forget what is queued."""
        self._drop_until, self.volume = self.written, 1.0

    def hold(self) -> None:
        """Let none of the speech that is written next sound until the volume is raised."""
        self.volume = self._gain = 0.0

    def check(self) -> None:
        """Raise if nothing will ever play the queue."""

    def pull(self, length: int) -> tuple[Samples, Samples]:
        """The next `length` samples of speech and of cues."""
        if not self._speech and not self._cues:
            self._gain = min(self.volume, self.limit)
            return silence(length), silence(length)
        drop = self._drop_until - self.played
        target = 0.0 if drop > 0 else min(self.volume, self.limit)
        speech = silence(length)
        if self._speech and (self._gain or target):
            taken = _take(self._speech, min(length, drop) if drop > 0 else length)
            speech[: len(taken)] = taken
            speech *= np.linspace(self._gain, target, length, dtype=np.float32)
            if len(taken) and self.sounded_at is None:
                self.sounded_at = time.monotonic() + self.latency_s
            self.played += len(taken)
            drop -= len(taken)
        if drop > 0:
            self.played += len(_take(self._speech, drop))
        self._gain = target
        cue = _take(self._cues, length)
        return speech, np.pad(cue, (0, length - len(cue))) if len(cue) else silence(length)


def _take(queue: deque[Samples], length: int) -> Samples:
    parts = []
    while length and queue:
        block = queue.popleft()
        if len(block) > length:
            queue.appendleft(block[length:])
        parts.append(block[:length])
        length -= len(parts[-1])
    return join(parts)


class Tape(Speaker):
    """Takes speech as fast as it comes, and keeps it in place of playing it."""

    def __init__(self) -> None:
        super().__init__()
        self.chunks: list[Audio] = []

    def write(self, samples: Samples) -> None:
        self.chunks.append(Audio(samples, self.rate_hz))
        self.written = self.played = self.written + len(samples)
        self.sounded_at = self.sounded_at or time.monotonic()

    def cue(self, samples: Samples) -> None:
        """Cues are for a listener in the room."""


class DeviceSpeaker(Speaker):
    """A real speaker. Use it in a `with`."""

    def __init__(self, device: str | None) -> None:
        stream = devices.Stream("output", device, self._on_block)
        super().__init__(stream.rate_hz)
        self._device, self.latency_s = device, stream.latency_s
        self._stream: devices.Stream | None = stream
        self.on_speech: Callable[[Samples], None] | None = None
        """Gets each block as it goes out, silence included: the echo canceller's reference."""

    def __enter__(self) -> "DeviceSpeaker":
        assert self._stream
        self._stream.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        if is_open and not self._stream:
            self._stream = devices.Stream("output", self._device, self._on_block)
            self._stream.start()
        elif not is_open and (stream := self._stream):
            self._stream = None
            stream.close()

    def check(self) -> None:
        if self._stream:
            self._stream.check()

    def _on_block(self, block: Samples) -> None:
        speech, cues = self.pull(len(block))
        block[:] = (speech + cues)[:, None]
        if self.on_speech:
            self.on_speech(speech)
