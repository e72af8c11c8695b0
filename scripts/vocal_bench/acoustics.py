"""What a loudspeaker and a room do to sound on its way to the microphone."""

from dataclasses import dataclass

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, silence
from vocal.audio.vad import FRAME

_DIRECT_GAP = count(0.004)


@dataclass(frozen=True)
class Acoustics:
    echo_db: float = -6.0
    reverb_s: float = 0.0
    """The time in which reflections decay by 60 dB. Together they are as loud as the direct sound."""
    drive: float = 0.0
    """How hard the loudspeaker clips: 1 rounds the peaks, and 5 flattens them."""
    drift_ppm: float = 0.0
    """How much slower the speaker's clock runs than the microphone's."""
    seed: int = 0
    """Another seed is another room."""

    def response(self) -> Samples:
        """A direct path, then decaying noise, with a total gain of one."""
        if not self.reverb_s:
            return np.ones(1, np.float32)
        length = count(self.reverb_s)
        tail = np.random.default_rng(self.seed).standard_normal(length) * np.logspace(0, -3, length)
        whole = np.concatenate([[1.0], np.zeros(_DIRECT_GAP), tail / np.linalg.norm(tail)])
        return np.asarray(whole / np.sqrt(2), np.float32)


class Leak:
    """Turns a stream of what the speaker plays into what the microphone gets of it."""

    def __init__(self, acoustics: Acoustics) -> None:
        self._acoustics = acoustics
        self._response = acoustics.response() * 10 ** (acoustics.echo_db / 20)
        self._spectra: dict[int, np.ndarray] = {}
        self._ringing = silence(len(self._response))
        self._clock = None
        if acoustics.drift_ppm:
            import soxr

            rate_hz = SPEECH_RATE_HZ * (1 + acoustics.drift_ppm / 1e6)
            self._clock = soxr.ResampleStream(SPEECH_RATE_HZ, rate_hz, 1, quality="QQ")

    def feed(self, played: Samples) -> Samples:
        """With drift, the result is now and then a sample longer or shorter."""
        if drive := self._acoustics.drive:
            played = np.tanh(drive * played) / np.float32(np.sqrt(drive))
        if self._clock:
            played = self._clock.resample_chunk(played.astype(np.float32))
        length = len(played) + len(self._response)
        sound = np.pad(self._ringing, (0, len(played)))
        if played.any():
            size = 1 << length.bit_length()
            if size not in self._spectra:
                self._spectra[size] = np.fft.rfft(self._response, size)
            sound += np.fft.irfft(np.fft.rfft(played, size) * self._spectra[size])[:length]
        self._ringing = sound[len(played) :]
        return sound[: len(played)]


def speech_level_db(samples: Samples) -> float:
    """The level of the frames within 25 dB of the loud ones, so that pauses do not count."""
    power = np.square(samples[: len(samples) // FRAME * FRAME]).reshape(-1, FRAME).mean(axis=1)
    return float(10 * np.log10(power[power > np.percentile(power, 95) / 316].mean()))


def at_level(samples: Samples, level_db: float) -> Samples:
    return samples * np.float32(10 ** ((level_db - speech_level_db(samples)) / 20))
