"""A synthetic user: Piper with its randomness off."""

import functools

from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count, join, silence
from vocal.providers import piper


@functools.cache
def _voice():
    from piper import PiperVoice

    return PiperVoice.load(piper.install(piper.DEFAULT_VOICE))


@functools.cache
def spoken(text):
    from piper import SynthesisConfig

    config = SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.5)
    samples = join(chunk.audio_float_array for chunk in _voice().synthesize(text, config))
    return Audio(samples, _voice().config.sample_rate).at(SPEECH_RATE_HZ).samples


def script(*parts):
    """Texts to say, and numbers for seconds of silence."""
    return join(spoken(part) if isinstance(part, str) else silence(count(part)) for part in parts)
