"""Measures a room from three short recordings: its silence, our own voice in it, and the user's."""

from dataclasses import dataclass

import numpy as np

from vocal.audio.echo import EchoFilter
from vocal.audio.echo_path import STEP
from vocal.audio.samples import SPEECH_RATE_HZ, Samples
from vocal.audio.vad import FRAME, SPEECH_ON, Vad

_LEAST_SPEECH_FRAMES = 10
_FULL_SCALE = 0.99
_CLIPPED_SHARE = 0.002


@dataclass(frozen=True)
class Echo:
    delay_ms: int
    gain_db: float
    level_db: float
    leaked_s: float
    """How much of it was still taken for speech after cancelling."""


def _frames(samples: Samples) -> Samples:
    return samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)


def _levels_db(samples: Samples) -> Samples:
    levels_db: Samples = 10 * np.log10(np.var(_frames(samples), axis=1) + 1e-12)
    return levels_db


def _is_speech(samples: Samples) -> np.ndarray:
    return np.array(Vad().probabilities(_frames(samples).ravel())) > SPEECH_ON


def noise_db(samples: Samples) -> float:
    return float(np.median(_levels_db(samples)))


def speech_db(samples: Samples) -> float | None:
    """The level of the stressed syllables, or None if nobody spoke."""
    voiced = _levels_db(samples)[_is_speech(samples)]
    return float(np.percentile(voiced, 90)) if len(voiced) >= _LEAST_SPEECH_FRAMES else None


def clips(samples: Samples) -> bool:
    return bool(np.mean(np.abs(samples) >= _FULL_SCALE) > _CLIPPED_SHARE)


def echo(heard: Samples, played: Samples) -> Echo | None:
    """None with headphones."""
    canceller = EchoFilter()
    strict, _ = canceller.feed(heard, played)
    if canceller.path.delay is None:
        return None
    loud_db, played_db = (float(np.percentile(_levels_db(samples), 90)) for samples in (heard, played))
    return Echo(
        1000 * canceller.path.delay * STEP // SPEECH_RATE_HZ,
        loud_db - played_db,
        loud_db,
        int(_is_speech(strict).sum()) * FRAME / SPEECH_RATE_HZ,
    )
