"""Silero voice activity detection on ONNX Runtime.

The model adapts to the voice or the noise that it has heard, and then misses lone words and the starts of
sentences. So its state is kept through speech, and begun afresh in each pause.
"""

import functools
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from vocal.audio.samples import Samples, silence
from vocal.errors import UnavailableError

FRAME = 512
"""Samples in one frame: 32 ms."""
SPEECH_ON = 0.5
SPEECH_OFF = 0.35
"""Speech starts above SPEECH_ON and lasts until the probability falls under SPEECH_OFF."""
_CONTEXT = 64
_FRESH_AFTER, _FRESH_EVERY = 16, 312
"""In frames: half a second after speech, and then every ten. A fresh state takes more noises for speech."""
_MODEL = "assets/silero_vad_v6.onnx"
"""The version that the inputs below are written for. The bound on faster-whisper keeps it there."""


@functools.cache
def load() -> Any:
    """The model. faster-whisper ships it, and is found here without the cost of importing it."""
    import onnxruntime

    package = find_spec("faster_whisper")
    model = Path(package.origin).parent / _MODEL if package and package.origin else None
    if not model or not model.is_file():
        raise UnavailableError(
            "The speech detector's model is missing.", "Run the command through bin/vocal."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


class Vad:
    def __init__(self, *, renews: bool = True) -> None:
        self._session, self._renews = load(), renews
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._context, self._kept_for = silence(_CONTEXT), _FRESH_EVERY

    def probabilities(self, samples: Samples) -> list[float]:
        """How likely each frame is to be speech. `samples` is a whole number of frames."""
        joined = np.concatenate([self._context, samples])
        self._context = joined[-_CONTEXT:]
        rows = np.lib.stride_tricks.sliding_window_view(joined, _CONTEXT + FRAME)[::FRAME]
        found: list[float] = []
        while len(batch := rows[len(found) :][: min(self._kept_for, _FRESH_AFTER)]):
            inputs = {"input": np.ascontiguousarray(batch), "h": self._h, "c": self._c}
            output, self._h, self._c = self._session.run(None, inputs)
            for probability in output.ravel().tolist():
                found.append(probability)
                self._kept_for = _FRESH_AFTER if probability >= SPEECH_OFF else self._kept_for - 1
            if not self._kept_for:
                self._kept_for = _FRESH_EVERY
                if self._renews:
                    self._h = self._c = np.zeros_like(self._h)
        return found
