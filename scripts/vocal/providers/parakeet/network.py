"""The three graphs, loaded, and the features that the encoder takes."""

import functools
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from vocal import system
from vocal.audio.samples import SPEECH_RATE_HZ, Samples
from vocal.providers.base import STALE_POLL_S, give_up_if_stale, never, staleness
from vocal.providers.onnx_session import opened

FRAME = 1280
"""Samples in one frame of the encoder."""
FRAME_S = FRAME / SPEECH_RATE_HZ
STATE_WIDTH = 4 * 640
_BANDS, _HOP, _WINDOW, _FFT = 128, 160, 400, 512
_MOST_THREADS = 4


@functools.cache
def _filters() -> tuple[Any, Any, Any]:
    """Slaney's mel bands, linear up to 1 kHz: the bins in use, their weights, and where each band starts."""
    per_mel = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SPEECH_RATE_HZ / 2000) / per_mel, _BANDS + 2)
    edges_hz = np.where(mels > 15, 1000 * np.exp((mels - 15) * per_mel), mels * 1000 / 15)
    bins_hz = np.fft.rfftfreq(_FFT, 1 / SPEECH_RATE_HZ)
    corners = np.lib.stride_tricks.sliding_window_view(edges_hz, 3)
    dense = np.array([np.interp(bins_hz, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners], np.float32)
    # Kept sparse, as a matrix product would wake the threads of numpy's BLAS, which then spin.
    bands, bins = np.nonzero(dense)
    return bins, dense[bands, bins], np.searchsorted(bands, np.arange(_BANDS))


def features(samples: Samples) -> Samples:
    """Log mel energies for each 10 ms, normalised over the clip, as the model was trained on them."""
    emphasised = np.pad(samples, _WINDOW // 2)
    emphasised[_WINDOW // 2 + 1 : -_WINDOW // 2] -= 0.97 * samples[:-1]
    windows = np.lib.stride_tricks.sliding_window_view(emphasised, _WINDOW)[::_HOP][: len(samples) // _HOP]
    spectrum = np.fft.rfft(windows * np.hanning(_WINDOW).astype(np.float32), _FFT)
    bins, weights, firsts = _filters()
    power = spectrum.real**2 + spectrum.imag**2
    mels = np.log(np.add.reduceat(power[:, bins] * weights, firsts, axis=1) + 2.0**-24)
    normalised: Samples = (mels - mels.mean(axis=0)) / (mels.std(axis=0, ddof=1) + 1e-5)
    return normalised.astype(np.float32)


@contextmanager
def _ending_when_stale() -> Iterator[Any]:
    """Options for a run that stops at its next node once nobody wants it."""
    import onnxruntime

    options, is_stale, over = onnxruntime.RunOptions(), staleness(), threading.Event()

    def watch() -> None:
        while not options.terminate and not over.wait(STALE_POLL_S):
            options.terminate = is_stale()

    if is_stale is not never:
        threading.Thread(target=watch, name="parakeet-stale", daemon=True).start()
    try:
        yield options
    except Exception:
        if options.terminate:
            from concurrent.futures import CancelledError

            raise CancelledError from None
        raise
    finally:
        over.set()


class Network:
    def __init__(self, folder: Path) -> None:
        self._encoder = opened(folder / "encoder.onnx", min(system.here.cores(), _MOST_THREADS))
        self._predictor = opened(folder / "predictor.onnx", 1)
        self._joint = opened(folder / "joint.onnx", 1)

    def encode(self, samples: Samples) -> Samples:
        give_up_if_stale()
        with _ending_when_stale() as options:
            frames: Samples = self._encoder.run(None, {"mels": features(samples)}, options)[0]
        return frames

    def predict(self, tokens: Sequence[int], states: Samples) -> tuple[Samples, Samples]:
        """What each path expects after its token, and its state then."""
        expected, states = self._predictor.run(None, {"tokens": np.array(tokens, np.int64), "states": states})
        return expected, states

    def join(self, frames: Samples, expected: Samples) -> tuple[Samples, Samples]:
        """The log probabilities of each token, and of moving on by 0 to 4 frames."""
        tokens, strides = self._joint.run(None, {"frames": frames, "expected": expected})
        return tokens, strides
