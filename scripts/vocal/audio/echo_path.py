"""Finds out whether the speaker reaches the microphone, how late and how loud."""

from collections import deque
from itertools import islice

import numpy as np

from vocal.audio.samples import Samples, count, join, silence

STEP = 160
"""10 ms: the unit of every position and delay here."""
ACTIVE = 1e-4
"""A reference under this level is silence."""
LONGEST_DELAY = 150
WINDOW = 150
_HISTORY = 1000
_FOLLOWING = 50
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
        self._moves: deque[tuple[int, int]] = deque(maxlen=8)
        """When each earlier delay was found to have ended, and what it was."""
        self.position = 0
        self.quiet_for = _HISTORY
        """Steps since the reference last had sound."""
        self._sounded = 0
        self._candidate: int | None = None
        self._misses = 0
        self._heard: deque[Samples] = deque(maxlen=_HISTORY)
        self._played: deque[Samples] = deque(maxlen=_HISTORY)

    @property
    def absent(self) -> bool:
        """Enough has played to say that there is no echo: headphones."""
        return self.delay is None and self._sounded >= _SEARCH

    @property
    def is_sought(self) -> bool:
        """The first sound has played, and it is too soon to say whether it has an echo."""
        return self.delay is None and 0 < self._sounded < _SEARCH

    @property
    def is_known(self) -> bool:
        """There is an echo, and enough has played to say how loud it is."""
        return self.delay is not None and self._sounded >= _SEARCH + self.delay

    def delays_since(self, position: int) -> set[int]:
        earlier = {delay for ended, delay in self._moves if ended >= position}
        return earlier if self.delay is None else earlier | {self.delay}

    def heard_between(self, start: int, end: int) -> Samples:
        return self._between(self._heard, start, end)

    def played_between(self, start: int, end: int) -> Samples:
        return self._between(self._played, start, end)

    def _between(self, steps: deque[Samples], start: int, end: int) -> Samples:
        """Silence stands in for what is forgotten or still to come."""
        first = self.position - len(steps)
        before = min(max(first - start, 0), end - start)
        known = join([silence(before * STEP), *islice(steps, max(start - first, 0), max(end - first, 0))])
        return np.pad(known, (0, (end - start) * STEP - len(known)))

    def feed(self, heard: Samples, played: Samples) -> None:
        """One step of each."""
        self.position += 1
        self._heard.append(heard)
        self._played.append(played)
        played_level = level(played)
        self.quiet_for = 0 if played_level > ACTIVE else self.quiet_for + 1
        if self._sounded or played_level > 100 * ACTIVE:
            self._sounded += 1
        searching = self.delay is None and self._sounded < 2 * LONGEST_DELAY
        has_moved = self._candidate is not None and abs(self._candidate - (self.delay or 0)) > 1
        if self.quiet_for < LONGEST_DELAY and self.position % (8 if searching or has_moved else 25) == 0:
            self._measure()

    def _measure(self) -> None:
        now = self.position
        # Once there is an echo, a short window shows sooner that it has moved.
        found = lag(self, now - (WINDOW if self.delay is None else _FOLLOWING), now)
        last, self._candidate = self._candidate, found
        played = _levels(self.played_between(now - WINDOW - (found or 0), now - (found or 0)))
        if found is not None and last is not None and abs(found - last) <= 1:
            if self.delay is not None and abs(found - self.delay) > 1:
                self._moves.append((now, self.delay))
            self.delay, self._misses = found, 0
            if (loud := played > max(0.4 * played.max(), 100 * ACTIVE)).any():
                self.gain = float(
                    np.median(_levels(self.heard_between(now - WINDOW, now))[loud] / played[loud])
                )
        elif found is None and self.delay is not None and np.mean(played > 100 * ACTIVE) > 0.5:
            # Four seconds of speech without its echo: headphones have been plugged in.
            self._misses += 1
            if self._misses > 16:
                self.delay, self.gain = None, 0.0


def _levels(samples: Samples) -> Samples:
    levels: Samples = np.sqrt(np.square(samples).reshape(-1, STEP).mean(axis=1))
    return levels


def lag(path: EchoPath, start: int, end: int) -> int | None:
    """The delay at which the whitened signals correlate between two positions, if one stands out."""
    heard, played = path.heard_between(start, end), path.played_between(start - LONGEST_DELAY, end)
    size = 1 << len(played).bit_length()
    cross = np.fft.rfft(_tapered(played), size) * np.fft.rfft(_tapered(heard), size).conj()
    cross /= np.abs(cross) + 1e-12
    cross[: size * 200 // count(1)] = cross[size * 5000 // count(1) :] = 0
    strength = np.abs(np.fft.irfft(cross)[LONGEST_DELAY * STEP : 0 : -1])
    best = int(strength.argmax())
    # Against its neighbours, since delays longer than the speech so far correlate with nothing.
    around = np.median(strength[max(0, best - 3 * STEP) : best + 3 * STEP])
    return best // STEP if strength[best] > _CLEAR_PEAK * around > 0 else None


def _tapered(samples: Samples) -> Samples:
    """Hard edges at the same instant in both signals would look like an echo."""
    ramp = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1]) / (3 * STEP)
    return samples * np.minimum(ramp, 1).astype(np.float32)
