"""The soft sounds that tell what vocal is doing. They are pure tones, which speech detection ignores."""

import numpy as np

from vocal.audio.samples import Samples, count, join

GOT_IT_S = 0.06
_LEVEL = 0.1


def _note(pitch_hz: float, seconds: float, rate_hz: int) -> Samples:
    length = count(seconds, rate_hz)
    tone = np.sin(2 * np.pi * pitch_hz * np.arange(length) / rate_hz)
    return (_LEVEL * tone * np.hanning(length)).astype(np.float32)


def listening(rate_hz: int) -> Samples:
    """Two rising notes."""
    return join([_note(880, 0.06, rate_hz), _note(1319, 0.08, rate_hz)])


def got_it(rate_hz: int) -> Samples:
    return _note(784, GOT_IT_S, rate_hz)


def stopping(rate_hz: int) -> Samples:
    """Two short knocks on one note."""
    return join([_note(523, 0.05, rate_hz)] * 2)


def resting(rate_hz: int) -> Samples:
    """Two falling notes."""
    return join([_note(880, 0.08, rate_hz), _note(587, 0.14, rate_hz)])


def left_out(rate_hz: int) -> Samples:
    """One low, soft note."""
    return _note(330, 0.12, rate_hz) * np.float32(0.7)


def working(rate_hz: int) -> Samples:
    """A faint tick."""
    return _note(440, 0.04, rate_hz) * np.float32(0.4)
