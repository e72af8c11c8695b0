"""Mono float32 audio that carries its own rate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

Samples = npt.NDArray[np.float32]
SPEECH_RATE_HZ = 16_000
"""The rate of everything that listens. Bare `Samples` are at this rate."""


@dataclass(frozen=True)
class Audio:
    samples: Samples
    rate_hz: int

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    def at(self, rate_hz: int) -> "Audio":
        return Audio(Resampler(self.rate_hz, rate_hz).feed(self.samples, last=True), rate_hz)


def count(seconds: float, rate_hz: int = SPEECH_RATE_HZ) -> int:
    """The number of samples in `seconds`."""
    return round(seconds * rate_hz)


def silence(length: int) -> Samples:
    return np.zeros(length, np.float32)


def join(blocks: Iterable[Samples]) -> Samples:
    return np.concatenate([silence(0), *blocks])


def peak(samples: Samples) -> float:
    return float(np.abs(samples).max(initial=0.0))


def to_pcm16(samples: Samples) -> bytes:
    return (np.clip(samples, -1.0, 1.0) * 32767).round().astype("<i2").tobytes()


def from_pcm16(data: bytes) -> Samples:
    return np.frombuffer(data, "<i2").astype(np.float32) / np.float32(32768)


def from_pcm16_stream(chunks: Iterable[bytes], rate_hz: int) -> Iterator[Audio]:
    """Audio from network chunks, which may end in the middle of a sample."""
    odd = b""
    for chunk in chunks:
        data = odd + chunk
        whole = len(data) - len(data) % 2
        odd = data[whole:]
        if whole:
            yield Audio(from_pcm16(data[:whole]), rate_hz)


class Resampler:
    """Changes the rate of a stream without seams between its blocks."""

    def __init__(self, from_hz: int, to_hz: int, *, live: bool = False) -> None:
        """`live` trades some of the top of the band for less delay."""
        self._stream: Any = None
        if from_hz != to_hz:
            import soxr

            self._stream = soxr.ResampleStream(from_hz, to_hz, 1, quality="LQ" if live else "HQ")

    def feed(self, samples: Samples, *, last: bool = False) -> Samples:
        if self._stream is None:
            return samples
        resampled: Samples = self._stream.resample_chunk(np.ascontiguousarray(samples), last=last)
        return resampled


def resampled(chunks: Iterable[Audio], rate_hz: int) -> Iterator[Samples]:
    """A stream of one rate, at `rate_hz`."""
    resampler = None
    for chunk in chunks:
        resampler = resampler or Resampler(chunk.rate_hz, rate_hz)
        yield resampler.feed(chunk.samples)
    if resampler:
        yield resampler.feed(silence(0), last=True)


class Framer:
    """Cuts a stream into frames of one length."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._rest = silence(0)

    def feed(self, samples: Samples) -> list[Samples]:
        joined = np.concatenate([self._rest, samples])
        whole = len(joined) - len(joined) % self._length
        self._rest = joined[whole:]
        return list(joined[:whole].reshape(-1, self._length))


class Downmix:
    """Mixes channels by their share of the energy so far.

    A plain mean buries speech that is on one channel of four, and cancels channels of opposite phase.
    """

    def __init__(self) -> None:
        self._covariance: Any = 0.0

    def feed(self, frames: Samples) -> Samples:
        """`frames` has a row per instant and a column per channel."""
        if frames.shape[1] == 1:
            return frames[:, 0]
        centred = frames - frames.mean(axis=0)
        self._covariance = 0.95 * self._covariance + centred.T @ centred
        energy = np.diag(self._covariance) + 1e-20
        signs = np.where(self._covariance[energy.argmax()] < 0, -1.0, 1.0)
        mixed: Samples = frames @ (signs * energy / energy.sum()).astype(np.float32)
        return mixed
