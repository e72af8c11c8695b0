"""Mixes the channels of a recording, each of which may hold another speaker."""

from collections import deque
from typing import Any

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples, count

_MEMORY = 0.95
_OFFSET_SHARE = 0.1
_INVERTED = -0.5
_MOST_GAIN = 10
_KEPT_S = 30.0
"""The longest window of a recording, and the pause that ends it."""
_SAME = 0.9


class Mixer:
    """Adds the channels up. Those that carry the same sound share one weight, and are put in phase.

    A quiet channel is brought up while it is the one that speaks, since a recogniser skips a faint speaker.
    A microphone's `Downmix` follows the loudest channel, which would lose the quieter side of a call.
    """

    def __init__(self) -> None:
        self._covariance: Any = 0.0
        self._peaks: Any = 0.0
        self._weights: Any = None

    def feed(self, frames: Samples) -> Samples:
        """`frames` has a row per instant and a column per channel."""
        # numpy sums along rows many times faster.
        channels = np.array(frames.T, order="C")
        offsets = channels.mean(axis=1)
        # A constant offset is no sound, but it makes faint speech look loud, so nothing would bring that up.
        channels -= np.where(np.abs(offsets) > _OFFSET_SHARE * channels.std(axis=1), offsets, 0)[:, None]
        if len(channels) == 1:
            return channels.reshape(-1)
        products = (channels @ channels.T).astype(np.float64)
        self._covariance = _MEMORY * self._covariance + products
        levels = np.sqrt(np.diag(self._covariance)) + 1e-12
        likeness = self._covariance / np.outer(levels, levels)
        signs = np.ones(len(levels))
        for channel in range(1, len(levels)):
            twin = np.abs(likeness[channel, :channel]).argmax()
            signs[channel] = -signs[twin] if likeness[channel, twin] < _INVERTED else signs[twin]
        weights = signs / np.maximum(1, np.square(likeness).sum(axis=1))
        self._peaks = np.maximum(self._peaks, np.abs(channels).max(axis=1))
        room = np.clip(self._peaks.max() / (self._peaks + 1e-12), 1, _MOST_GAIN)
        speaking = np.diag(products).argmax()
        weights[speaking] *= room[speaking]
        # The weights glide from their last values, since a step would click.
        last = weights if self._weights is None else np.clip(self._weights, -room, room)
        self._weights = weights
        start, end = np.array([last, weights], np.float32) @ channels
        mixed: Samples = start + (end - start) * np.linspace(0, 1, len(frames), dtype=np.float32)
        return mixed


class Sides:
    """The last half minute of a recording with its channels apart, for when two people talk at once."""

    def __init__(self) -> None:
        self._blocks: deque[tuple[Samples, int, float]] = deque()

    def keep(self, frames: Samples, rate_hz: int, end_s: float) -> None:
        if frames.shape[1] > 1:
            self._blocks.append((frames, rate_hz, end_s))
        while self._blocks and self._blocks[0][2] < end_s - _KEPT_S:
            self._blocks.popleft()

    def between(self, start_s: float, length: int) -> list[Samples]:
        """Each channel that is no copy of another, at the rate of speech. None, unless two differ."""
        within = [
            block for block in self._blocks if start_s < block[2] < start_s + length / SPEECH_RATE_HZ + 1
        ]
        if not within:
            return []
        width, rate_hz = within[-1][0].shape[1], within[-1][1]
        channels = np.zeros((width, count(length / SPEECH_RATE_HZ, rate_hz)), np.float32)
        for frames, block_hz, end_s in within:
            if (frames.shape[1], block_hz) == (width, rate_hz):
                first = count(end_s - start_s, rate_hz) - len(frames)
                part = frames[max(0, -first) : max(0, channels.shape[1] - first)].T
                channels[:, max(0, first) :][:, : part.shape[1]] = part
        channels -= channels.mean(axis=1, keepdims=True)
        products = channels @ channels.T
        levels, kept = np.sqrt(np.diag(products)), list[int]()
        for one in np.argsort(-levels):
            if levels[one] and all(
                abs(products[one, other]) < _SAME * levels[one] * levels[other] for other in kept
            ):
                kept.append(one)
        if len(kept) < 2:
            return []
        sides = (Audio(channels[one], rate_hz).at(SPEECH_RATE_HZ).samples[:length] for one in kept)
        return [np.pad(side, (0, length - len(side))) for side in sides]
