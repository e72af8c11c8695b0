"""Where the syllables of a stretch are, and how much each differs from the next."""

from itertools import pairwise

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count

STEP_S = 0.01
_FRAME = count(0.032)
_BAND_HZ = (400, 2500)
_RANGE_DB = 22
_DIP_DB = 6
_PAUSE_DB = 20
_WEAK_DB = 10
_LEAST_APART = round(0.16 / STEP_S)
_REACH = round(0.12 / STEP_S)
_BAND_EDGES_HZ = np.geomspace(200, 4000, 17)


def _bin(frequency_hz: float) -> int:
    return round(frequency_hz * _FRAME / SPEECH_RATE_HZ)


class Vowels:
    def __init__(self, samples: Samples) -> None:
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _FRAME // 2), _FRAME)[
            :: count(STEP_S)
        ]
        self._power = np.square(np.abs(np.fft.rfft(frames * np.hanning(_FRAME))))
        band = self._power[:, _bin(_BAND_HZ[0]) : _bin(_BAND_HZ[1])].sum(axis=1)
        self._level_db = 10 * np.log10(np.convolve(band, np.hanning(7), "same") + 1e-9)

    def _peaks(self) -> list[int]:
        level_db, peaks, top, floor_db = self._level_db, [], None, -np.inf
        for at, here_db in enumerate([*level_db, -np.inf]):
            if top is None:
                floor_db = min(floor_db, here_db)
                top = at if here_db > floor_db + _DIP_DB else None
            elif here_db > level_db[top]:
                top = at
            elif here_db < level_db[top] - _DIP_DB:
                peaks.append(top)
                top, floor_db = None, here_db
        return [at for at in peaks if level_db[at] > level_db.max() - _RANGE_DB]

    def of_words(self, start_s: float, end_s: float, long_words: int) -> list[int]:
        """One step for each word. Two vowels between pauses may be one of so many two-syllable words."""
        level_db = self._level_db
        bursts: list[list[int]] = []
        for at in (at for at in self._peaks() if start_s <= at * STEP_S < end_s):
            last = bursts[-1][-1] if bursts else at
            is_paused = at > last and level_db[last:at].min() < min(level_db[[last, at]]) - _PAUSE_DB
            if bursts and (
                at - last < _LEAST_APART or (not is_paused and np.ptp(level_db[[last, at]]) > _WEAK_DB)
            ):
                bursts[-1][-1] = max(last, at, key=level_db.__getitem__)
            elif bursts and not is_paused:
                bursts[-1].append(at)
            else:
                bursts.append([at])
        for pair in sorted((burst for burst in bursts if len(burst) == 2), key=np.ptp)[:long_words]:
            pair.pop()
        return [at for burst in bursts for at in burst]

    def changes_db(self, steps: list[int]) -> Samples:
        """How far the sound around each step is from that around the next."""
        bands = np.add.reduceat(self._power, [*map(_bin, _BAND_EDGES_HZ)], axis=1)[:, :-1]
        bands = np.pad(bands, ((_REACH, _REACH), (0, 0)))
        patches = [bands[at : at + 2 * _REACH] for at in steps]
        # Each on its own scale, and blind to what is 40 dB down.
        shapes_db = [10 * np.log10(patch / patch.max() + 1e-4) for patch in patches]
        return np.array([np.abs(one - other).mean() for one, other in pairwise(shapes_db)], np.float32)
