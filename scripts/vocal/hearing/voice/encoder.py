"""Speech to a point on a sphere, where the utterances of one person lie close together."""

import functools
import math
from typing import Any

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, peak
from vocal.audio.vad import FRAME, SPEECH_OFF, Vad
from vocal.hearing.voice.profile import Voiceprint, unit
from vocal.providers import onnx_session, voice_encoder

_FFT, _HOP = 400, 160
_WINDOW = 160
"""In hops. The encoder was trained on 1.6 s."""
_POWER = 1e-3
"""And on speech at -30 dBFS. Its input is not logarithmic, so the level matters."""
_MOST_WINDOWS = 6
"""Spread over a long utterance. More add time, and hardly any certainty."""
_LONGEST_S = 10
_LEAST_FRAMES = 8
_QUIET_SNR_DB = 60.0


@functools.cache
def _bands() -> Samples:
    """Slaney's mel scale: linear up to 1 kHz, and each band of unit area."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SPEECH_RATE_HZ / 2000) / step, voice_encoder.BANDS + 2)
    edges_hz = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    bins_hz = np.fft.rfftfreq(_FFT, 1 / SPEECH_RATE_HZ)
    corners = np.lib.stride_tricks.sliding_window_view(edges_hz, 3)
    return np.array([np.interp(bins_hz, hz, [0, 2 / (hz[2] - hz[0]), 0]) for hz in corners], np.float32).T


def _mels(samples: Samples) -> Samples:
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _FFT // 2), _FFT)[::_HOP]
    spectra = np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1].astype(np.float32))
    mels: Samples = np.square(np.abs(spectra)) @ _bands()
    return mels


@functools.cache
def load() -> Any:
    """The model, fetched if need be."""
    return onnx_session.opened(voice_encoder.install(), threads=1)


def _snr_db(power: Samples, is_speech: Any) -> float:
    """Against what came before the first word, since later pauses hold the room's ringing."""
    before = power[: max(int(is_speech.argmax()) - 2, 0)]
    noise = float(before.mean()) if len(before) else 0.0
    return min(10 * math.log10(power[is_speech].mean() / noise), _QUIET_SNR_DB) if noise else _QUIET_SNR_DB


def voiceprint(samples: Samples) -> Voiceprint | None:
    """None if there is next to no speech in it."""
    samples = samples[-count(_LONGEST_S) :]
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    if len(frames) < _LEAST_FRAMES or not (level := peak(frames)):
        return None
    frames = frames * np.float32(0.5 / level)
    is_speech = (
        np.convolve(np.array(Vad().probabilities(frames.ravel())) > SPEECH_OFF, np.ones(3), "same") > 0
    )
    power = np.square(frames).mean(axis=1)
    if is_speech.sum() < _LEAST_FRAMES or not power[is_speech].any():
        return None
    speech = frames[is_speech].ravel() * np.float32(math.sqrt(_POWER / power[is_speech].mean()))
    mels = _mels(speech)
    length = min(_WINDOW, len(mels))
    number = min(math.ceil(2 * (len(mels) - length) / _WINDOW) + 1, _MOST_WINDOWS)
    starts = np.linspace(0, len(mels) - length, number).astype(int)
    windows = np.stack([mels[start : start + length] for start in starts], axis=1)
    (voices,) = load().run(None, {"mels": windows, "frames": np.full(number, length, np.int32)})
    vector = unit(unit(np.maximum(voices, 0)).mean(axis=0))
    return Voiceprint(vector, len(speech) / SPEECH_RATE_HZ, _snr_db(power, is_speech))
