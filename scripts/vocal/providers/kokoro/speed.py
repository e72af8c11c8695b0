"""Whether Kokoro would keep ahead of playback on this machine, found out without downloading it."""

import time
from dataclasses import dataclass

import numpy as np

from vocal.providers import kokoro
from vocal.providers.onnx_voice import session
from vocal.settings import Settings

ROOMY = 0.35
"""The share of a clip's length that making it may take. The rest is for recognition and the user's builds."""
_CHANNELS, _KERNEL, _STEPS = 128, 7, 9600
_SHARE_PER_S = 39.0
"""Kokoro's share for each second that the trial takes. `vocal bench voices` prints both."""
_TRIALS = 12


def _field(number: int, value: int | str | bytes) -> bytes:
    """One field of a protocol buffer, for numbers and lengths under 128."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    data = value.encode() if isinstance(value, str) else value
    return bytes([number << 3 | 2, len(data)]) + data


def _convolution() -> bytes:
    """An ONNX model of y = Conv(x, w). The library that writes these is larger than all of vocal."""
    node = _field(1, "x") + _field(1, "w") + _field(2, "y") + _field(4, "Conv")
    x, w, y = (_field(1, name) + _field(2, _field(1, _field(1, 1))) for name in "xwy")
    graph = _field(1, node) + _field(2, "trial") + _field(11, x) + _field(11, w) + _field(12, y)
    return _field(1, 8) + _field(7, graph) + _field(8, _field(2, 17))


def estimated_share() -> float:
    """Seconds of work for a second of speech. Three quarters of them go to convolutions like this one."""
    trial = session(_convolution())
    inputs = {
        "x": np.ones((1, _CHANNELS, _STEPS), np.float32),
        "w": np.ones((_CHANNELS, _CHANNELS, _KERNEL), np.float32),
    }
    times_s = []
    for _ in range(_TRIALS):
        began = time.perf_counter()
        trial.run(None, inputs)
        times_s.append(time.perf_counter() - began)
    return _SHARE_PER_S * float(np.median(times_s))


@dataclass(frozen=True)
class Advice:
    text: str
    switch_to: str | None = None
    """The provider that would serve better."""
    is_timed: bool = True


def advice(settings: Settings) -> Advice:
    provider = settings.speaking_provider
    if provider not in ("local", "kokoro"):
        return Advice(f"not timed, as the voice is {provider}'s", is_timed=False)
    if provider == "local" and settings.language not in ("en", "auto"):
        return Advice("not timed, as Kokoro's voices here are English", is_timed=False)
    share = estimated_share()
    timed = f"Kokoro needs about {share:.2f} s here for a second of speech"
    if share <= ROOMY and provider == "local":
        size = "" if kokoro.Kokoro(None, None).weights().is_cached else f" ({kokoro.download_mb()} MB)"
        return Advice(f"{timed}, and is recommended as a more natural voice{size}", "kokoro")
    if share <= ROOMY:
        return Advice(f"{timed}, with room to spare")
    if share < 1:
        return Advice(f"{timed}, so it keeps up only while the machine is not busy")
    return Advice(f"{timed}, so it pauses between clauses", "local" if provider == "kokoro" else None)
