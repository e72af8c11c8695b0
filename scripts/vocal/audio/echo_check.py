"""Asks, after the fact, how much of a sound our own voice can't account for.

It uses nothing that a canceller has learnt, so it still holds when that has lost its place. It finds the
delay again in the sound itself, and compares spectrograms, which drift, reverberation and a rattling
loudspeaker change little. Once the voice has been held and its echo has died away, nothing is accounted for.
"""

import functools

import numpy as np

from vocal.audio.echo_path import ACTIVE, LONGEST_DELAY, STEP, EchoPath, lag
from vocal.audio.samples import Samples

_WINDOW = np.hanning(512).astype(np.float32)
_BINS = slice(4, 196)
"""125 Hz to 6 kHz."""
_BANDS = 12
_LONGEST = 250
_CONTEXT = 150
_LEAD = 10
"""Speech is detected this many steps after it begins."""
_PIECE = 35
_SLIP = 20
"""How much later an echo may have become without showing it yet."""
_UNSURE = 0.3
_RINGING = 60
_DECAY = 0.86
"""The power that a room keeps from one step to the next: 60 dB in 0.9 s, which few rooms exceed."""
_MARGIN = 12.0
_DISTORTION = 0.02
"""The share of its power that a loudspeaker may spread over all frequencies."""
_FOREIGN_SHARE = 0.04
_EXCITED = 1e-3
_TONE_BINS = 3


def _spectrogram(samples: Samples) -> Samples:
    """A row for each step, from the window that ends with it."""
    padded = np.pad(samples, (len(_WINDOW) - STEP, 0))
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(_WINDOW))[::STEP]
    power: Samples = np.square(np.abs(np.fft.rfft(windows * _WINDOW)[:, _BINS]), dtype=np.float32)
    return power


def _ringing(played: Samples) -> Samples:
    """A spectrogram as a live room draws it out and a poor loudspeaker smears it."""
    power = played + _DISTORTION * played.mean(axis=1, keepdims=True)
    for row in range(1, len(power)):
        np.maximum(power[row], _DECAY * power[row - 1], out=power[row])
    drawn_out: Samples = power
    return drawn_out


def _gains(heard: Samples, expected: Samples, quantile: float) -> Samples:
    """For each bin, its band's gain where our voice is strongest, since other sound matters least there."""
    width = heard.shape[1] // _BANDS
    heard, expected = (
        power.reshape(-1, _BANDS, width).transpose(1, 0, 2).reshape(_BANDS, -1) for power in (heard, expected)
    )
    strongest = np.argpartition(expected, -(most := max(heard.shape[1] // 12, 1)), axis=1)[:, -most:]
    ratios = np.take_along_axis(heard / (expected + 1e-12), strongest, axis=1)
    measured, is_excited = np.quantile(ratios, quantile, axis=1), expected.max(axis=1) > _EXCITED
    usual = np.median(measured[is_excited]) if is_excited.any() else 0
    gains: Samples = np.repeat(np.where(is_excited, measured, usual), width)
    return gains


def beyond_echo(path: EchoPath, start: int, end: int, *, has_second_sound: bool = False) -> int | None:
    """The steps between two positions with another sound than our echo. None if no echo reaches there.

    A plain second sound hides the echo's delay, so that finding none is then no sign that it has moved.
    """
    end = min(end, path.position)
    start = max(min(start, end - 1) - _LEAD, end - _LONGEST)
    reach = LONGEST_DELAY if path.delay is None else path.delay + _SLIP + _RINGING
    if np.abs(path.played_between(end - reach - _PIECE, end)).max() <= ACTIVE:
        return None
    pieces = {(start, end), (start, min(start + _PIECE, path.position)), (max(start, end - _PIECE), end)}
    found = {delay for piece in pieces if (delay := lag(path, *piece)) is not None}
    delays = found | path.delays_since(start)
    if not delays:
        return None
    is_steady = (bool(found) or has_second_sound) and path.is_known and max(delays) - min(delays) <= 1
    earliest, latest = (min(delays) - 1, max(delays)) if is_steady else (min(delays) - 3, max(delays) + _SLIP)
    heard = _spectrogram(path.heard_between(start - _CONTEXT, end))
    played = _spectrogram(path.played_between(start - _CONTEXT - latest, end - earliest))
    ringing = _ringing(played)

    def delayed(delay: int, power: Samples = played) -> Samples:
        return power[latest - delay :][: len(heard)]

    # The sound itself has a say in the gain: the volume may just have been raised, or headphones pulled out.
    fits = [_gains(heard, delayed(delay), 0.6) for delay in delays]
    fits += [_gains(heard[_CONTEXT + _LEAD :], delayed(delay)[_CONTEXT + _LEAD :], 0.5) for delay in found]
    gains = np.max(fits, axis=0)
    floor = 40 * np.quantile(heard[max(_CONTEXT - start, 0) :], 0.1, axis=0)
    expected = functools.reduce(
        np.maximum, (delayed(delay, ringing)[_CONTEXT:] for delay in range(earliest, latest + 1))
    )
    if not is_steady:  # Then only sound that is louder than any echo counts, whatever its pitch.
        expected = expected + _UNSURE * expected.mean(axis=1, keepdims=True)
        gains = np.maximum(gains, np.median(gains))
    heard = heard[_CONTEXT:]
    foreign = np.where(heard > _MARGIN * (gains * expected + floor), heard, 0)
    # A cue or a notification is one tone, and a voice is many.
    is_tone = np.abs(np.arange(heard.shape[1]) - foreign.argmax(axis=1)[:, None]) <= _TONE_BINS
    foreign[is_tone] = 0
    return int((foreign.sum(axis=1) > _FOREIGN_SHARE * heard.sum(axis=1)).sum())
