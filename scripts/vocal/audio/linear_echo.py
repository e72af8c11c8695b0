"""Subtracts the echo without touching the user's voice.

AEC3 follows its own subtraction with a suppressor, which makes it safe to detect speech on and eats the
first word of an interruption. This is the subtraction alone, for the transcriber: a Kalman filter in
the frequency domain, which keeps its estimate while both sides talk.
"""

from collections import deque

import numpy as np

from vocal.audio.echo_path import ACTIVE, STEP, EchoPath, level
from vocal.audio.samples import Samples, join, silence

_EARLY = 2
_PARTS = 28
"""The filter covers from _EARLY steps before the echo's delay, for _PARTS steps."""
_KEEP = 0.9995
_REHEARSALS = 3
_HANGOVER = 15
_SMOOTHING = 0.85
_FITS = 0.1
"""The share of the microphone's power that is left by a filter that has found the echo."""


class LinearCanceller:
    def __init__(self, path: EchoPath, steps: int) -> None:
        """Starts by learning from the last `steps` that `path` remembers, the present one aside."""
        assert path.delay is not None
        self.delay = path.delay
        lag = max(0, self.delay - _EARLY)
        self._waiting = deque([silence(STEP)] * (lag + 2), lag + 2)
        self._spectra = np.zeros((_PARTS, STEP + 1), complex)
        self._weights = np.zeros_like(self._spectra)
        nearness = 0.4 ** np.abs(np.arange(_PARTS) - (self.delay - lag))
        self._first_doubt = np.outer(nearness, np.full(STEP + 1, max(path.gain, 0.01) ** 2))
        self._powers = np.zeros(3)
        self._fits = False
        self._noise = np.zeros(STEP + 1)
        self._leaks: deque[float] = deque(maxlen=100)
        self._talking = 0
        self.rest_level = 0.0
        end = path.position - 1
        heard = list(path.heard_between(end - steps, end).reshape(-1, STEP))
        played = list(path.played_between(end - steps - lag - 2, end).reshape(-1, STEP))
        for _ in range(_REHEARSALS):
            self.distrust()
            self._spectra[:] = 0
            self._waiting.extend(played[: -len(heard)])
            for pair in zip(heard, played[-len(heard) :], strict=True):
                self.step(*pair)

    def distrust(self) -> None:
        """Give nothing until the filter is seen to fit again.

        After a slip of half a millisecond it leaves our own words, which would pass for the user's.
        """
        self._doubt, self._fits = self._first_doubt, False
        self._powers[:] = 0
        self._leaks.clear()

    def step(self, heard: Samples, played: Samples) -> Samples | None:
        """What is left of `heard`, or None while that is no more than the echo's usual remains."""
        self._waiting.append(played)
        self._spectra = np.roll(self._spectra, 1, axis=0)
        self._spectra[0] = np.fft.rfft(join([self._waiting[0], self._waiting[1]]))
        echo = np.fft.irfft((self._weights * self._spectra).sum(axis=0))[STEP:].astype(np.float32)
        rest = heard - echo
        self.rest_level = level(rest)
        self._learn(np.fft.rfft(join([silence(STEP), rest])))
        if level(echo) > 30 * ACTIVE:
            self._leaks.append(self.rest_level / level(echo))
            self._check_fit(heard, echo, rest)
        usual = sorted(self._leaks)[len(self._leaks) // 3] if self._leaks else 1.0
        self._talking = (
            _HANGOVER if self.rest_level > 5 * usual * level(echo) + 20 * ACTIVE else self._talking - 1
        )
        self._talking *= self._fits
        return rest if self._talking > 0 else None

    def _check_fit(self, *sounds: Samples) -> None:
        self._powers = _SMOOTHING * self._powers + [sound @ sound for sound in sounds]
        heard, echo, rest = self._powers
        if not self._fits:
            self._fits = rest < _FITS * heard
        elif heard < min(rest, 2 * echo):  # Subtracting adds sound, and no second voice explains that.
            self.distrust()

    def _learn(self, error: np.ndarray) -> None:
        power = np.abs(self._spectra) ** 2
        self._noise = 0.5 * self._noise + 0.5 * np.abs(error) ** 2
        gain = self._doubt / ((self._doubt * power).sum(axis=0) + self._noise + 1e-10)
        change = np.fft.irfft(gain * self._spectra.conj() * error)
        self._weights += np.fft.rfft(change[:, :STEP], 2 * STEP)
        self._doubt = (
            _KEEP * (1 - 0.25 * gain * power) * self._doubt + (1 - _KEEP) * np.abs(self._weights) ** 2
        )
