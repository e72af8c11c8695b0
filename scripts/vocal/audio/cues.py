"""The two soft sounds of a turn: rising for "listening", one low note for "got it"."""

import numpy as np

from vocal.audio.samples import Samples, count, join

GOT_IT_S = 0.06
_LEVEL = 0.1


def _note(pitch_hz: float, seconds: float, rate_hz: int) -> Samples:
    length = count(seconds, rate_hz)
    tone = np.sin(2 * np.pi * pitch_hz * np.arange(length) / rate_hz)
    return (_LEVEL * tone * np.hanning(length)).astype(np.float32)


def listening(rate_hz: int) -> Samples:
    return join([_note(880, 0.06, rate_hz), _note(1319, 0.08, rate_hz)])


def got_it(rate_hz: int) -> Samples:
    return _note(784, GOT_IT_S, rate_hz)
