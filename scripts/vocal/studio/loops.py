"""Finds a block of sound that repeats back to back, as it does when a generator gets stuck."""

import numpy as np
import numpy.typing as npt

from vocal.audio.samples import Samples, count, silence

_HOP_S = 0.01
_WINDOW_S = 0.064
_TOP_HZ = 2000
_SHORTEST_LAG = 8
_LONGEST_LAG = 1000
"""In hops: blocks of 80 ms, which is one token of a neural codec, up to 10 s."""
_SAME = 0.95
"""Two readings of a word differ in pitch and timing, and never stay this alike for long."""
_FORGIVEN = 4
"""Hops in a row that may differ, as they do at a sharp onset."""
_FLOOR_RMS = 0.002
_BELOW_LOUDEST = 0.05


class LoopFinder:
    """Compares spectra, not samples, since a codec that repeats its tokens need not repeat its phase."""

    def __init__(self, rate_hz: int) -> None:
        self._half_hop = count(_HOP_S / 2, rate_hz)
        self._window = np.hanning(count(_WINDOW_S, rate_hz)).astype(np.float32)
        self._bins = round(_TOP_HZ * _WINDOW_S)
        self._rest = silence(0)
        self._loudest = 0.0
        self._past: Samples = np.zeros((_LONGEST_LAG, self._bins), np.float32)
        self._past_loud = np.zeros(_LONGEST_LAG, bool)
        self._lags = np.arange(_LONGEST_LAG, _SHORTEST_LAG - 1, -1)
        # For each lag: how long the sound has matched itself, and how much of that was not a pause.
        self._matched = np.zeros(len(self._lags), np.int64)
        self._matched_loud = np.zeros(len(self._lags), np.int64)
        self._missed = np.zeros(len(self._lags), np.int64)
        self._hops = 0
        self.longest_s = 0.0
        """The most sound, without its pauses, that was a repeat of what came just before."""
        self.at_s = 0.0

    def feed(self, samples: Samples) -> None:
        joined = np.concatenate([self._rest, samples])
        if len(joined) < len(self._window) + self._half_hop:
            self._rest = joined
            return
        frames = np.lib.stride_tricks.sliding_window_view(joined, len(self._window))[:: self._half_hop]
        hops = len(frames) // 2
        self._rest = joined[2 * hops * self._half_hop :]
        # A block is seldom a whole number of hops, so each hop is also compared from its middle.
        described, loud = self._describe(frames[: 2 * hops])
        shapes, middles, loud = described[::2], described[1::2], loud[::2]
        past, past_loud = np.concatenate([self._past, shapes]), np.concatenate([self._past_loud, loud])
        alike = (shapes @ past.T > _SAME) | (middles @ past.T > _SAME)
        for row in range(hops):
            earlier = slice(row, row + len(self._lags))
            self._step(alike[row, earlier], bool(loud[row]), past_loud[earlier])
        self._past, self._past_loud = past[-_LONGEST_LAG:], past_loud[-_LONGEST_LAG:]

    def _describe(self, frames: Samples) -> tuple[Samples, npt.NDArray[np.bool_]]:
        levels = frames.std(axis=1)
        self._loudest = max(self._loudest, float(levels.max()))
        shapes = np.sqrt(np.abs(np.fft.rfft(frames * self._window)[:, 2 : 2 + self._bins])).astype(np.float32)
        shapes -= shapes.mean(axis=1, keepdims=True)
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-12
        return shapes, levels > max(_FLOOR_RMS, self._loudest * _BELOW_LOUDEST)

    def _step(self, alike: npt.NDArray[np.bool_], loud: bool, was_loud: npt.NDArray[np.bool_]) -> None:
        self._hops += 1
        same = alike if loud else alike | ~was_loud
        self._missed = (self._missed + 1) * ~same
        goes_on = self._missed <= _FORGIVEN
        self._matched = (self._matched + 1) * goes_on
        self._matched_loud = (self._matched_loud + (alike & loud)) * goes_on
        # A match as long as its own lag is a repeat with nothing between. Its seams never match.
        repeated_s = float(self._matched_loud[self._matched >= 0.75 * self._lags].max(initial=0)) * _HOP_S
        if repeated_s > self.longest_s:
            self.longest_s, self.at_s = repeated_s, max(0.0, self._hops * _HOP_S - repeated_s)
