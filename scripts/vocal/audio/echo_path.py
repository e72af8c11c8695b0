"""Finds out whether the speaker reaches the microphone, how late and how loud."""

from collections import deque

import numpy as np

from vocal.audio.samples import Samples, count, join

STEP = 160
"""10 ms: the unit of every position and delay here."""
ACTIVE = 1e-4
"""A reference under this level is silence."""
LONGEST_DELAY = 150
_WINDOW = 150
_HISTORY = 3000
_FFT = 1 << 16
_CLEAR_PEAK = 14.0
_SEARCH = 55
"""Steps of sound after which an echo that could be cancelled would have shown."""


def level(samples: Samples) -> float:
    return float(np.sqrt(samples @ samples / len(samples)))


class EchoPath:
    def __init__(self) -> None:
        self.delay: int | None = None
        """None while no echo has been found."""
        self.gain = 0.0
        self.position = 0
        self.quiet_for = _HISTORY
        """Steps since the reference last had sound."""
        self._sounded = 0
        self._candidate: int | None = None
        self._misses = 0
        self.heard: deque[Samples] = deque(maxlen=_WINDOW)
        self.played: deque[Samples] = deque(maxlen=_WINDOW + LONGEST_DELAY)
        self._heard_levels: deque[float] = deque(maxlen=_HISTORY)
        self._played_levels: deque[float] = deque(maxlen=_HISTORY)

    @property
    def absent(self) -> bool:
        """Enough has played to say that there is no echo: headphones."""
        return self.delay is None and self._sounded >= _SEARCH

    def feed(self, heard: Samples, played: Samples) -> None:
        """One step of each."""
        self.position += 1
        self.heard.append(heard)
        self.played.append(played)
        self._heard_levels.append(level(heard))
        self._played_levels.append(level(played))
        self.quiet_for = 0 if self._played_levels[-1] > ACTIVE else self.quiet_for + 1
        if self._sounded or self._played_levels[-1] > 100 * ACTIVE:
            self._sounded += 1
        searching = self.delay is None and self._sounded < 2 * LONGEST_DELAY
        if self.quiet_for < LONGEST_DELAY and self.position % (8 if searching else 25) == 0:
            self._measure()

    def _lag(self) -> int | None:
        """The delay at which the whitened signals correlate, if one stands out."""
        heard, played = join(self.heard), join(self.played)
        heard = heard * _taper(len(heard))
        cross = np.fft.rfft(played * _taper(len(played)), _FFT) * np.fft.rfft(heard, _FFT).conj()
        cross /= np.abs(cross) + 1e-12
        cross[: _FFT * 200 // count(1)] = cross[_FFT * 5000 // count(1) :] = 0
        offsets = (len(played) - len(heard) - np.arange(LONGEST_DELAY * STEP)) % _FFT
        strength = np.abs(np.fft.irfft(cross)[offsets])
        best = int(strength.argmax())
        # Against its neighbours, since delays longer than the speech so far correlate with nothing.
        around = np.median(strength[max(0, best - 3 * STEP) : best + 3 * STEP])
        return best // STEP if strength[best] > _CLEAR_PEAK * around > 0 else None

    def _measure(self) -> None:
        lag, last = self._lag(), self._candidate
        self._candidate = lag
        heard, played = np.array(self._heard_levels), np.array(self._played_levels)
        if lag is not None and last is not None and abs(lag - last) <= 1:
            self.delay, self._misses = lag, 0
            played = played[: len(played) - lag][-_WINDOW:]
            loud = played > max(0.4 * played.max(), 100 * ACTIVE)
            if loud.any():
                self.gain = float(np.median(heard[-len(played) :][loud] / played[loud]))
        elif lag is None and self.delay is not None and np.mean(played[-_WINDOW:] > 100 * ACTIVE) > 0.5:
            # Four seconds of speech without its echo: headphones have been plugged in.
            self._misses += 1
            if self._misses > 16:
                self.delay, self.gain = None, 0.0

    def explains(self, start: int, end: int) -> bool:
        """Whether echo alone can account for what was heard between two positions.

        The delay is given room to have moved, as it does when the sound server stalls.
        """
        if self.delay is None:
            return False
        heard, played = np.array(self._heard_levels), np.array(self._played_levels)
        first = self.position - len(heard)
        floor = 3 * np.percentile(heard, 10)
        steps = range(max(start - first, 0), min(end - first, len(heard)))
        recent = [
            played[max(0, at - self.delay - 25) : max(0, at - self.delay + 6)].max(initial=0) for at in steps
        ]
        if not any(loudest > ACTIVE for loudest in recent):
            return False
        excess = [
            heard[at] > max(2 * self.gain * loud, floor) for at, loud in zip(steps, recent, strict=True)
        ]
        return sum(excess) < 8


def _taper(length: int) -> Samples:
    """Hard edges at the same instant in both signals would look like an echo."""
    ramp = np.minimum(np.arange(length), np.arange(length)[::-1]) / (3 * STEP)
    return np.minimum(ramp, 1).astype(np.float32)
