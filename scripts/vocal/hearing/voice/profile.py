"""What is known of the user's voice at one microphone, and how far an utterance lies from it.

Two samples of one voice differ the more, the shorter and noisier they are. A distance is therefore given
in units of what is usual for this user at that length, so that one threshold serves for every utterance.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from vocal.audio.samples import Samples

LEAST_LEARNT_S = 1.0
"""Of speech in an utterance. A one-word answer teaches nothing."""
KNOWN_AFTER_S, SETTLED_AFTER_S = 2.5, 6.0
"""Between the two, a voice is known from so few sentences that they may not be typical of it."""
_MAY_AGREE = 1.85
SAME_PERSON = 1.5
"""Nearer than this to someone already heard, it is that person again."""
_BLUR_S = 0.65
"""With this much speech, what was said shapes a voiceprint as much as who said it."""
_SHARPEST_S = 4.0
"""Beyond this, mood and posture make the difference, and more speech does not lessen it."""
_NOISE_COST, _MOST_NOISE_COST = 0.045, 0.06
"""In similarity, at 15 dB of signal to noise and at worst."""
_MOST_WEIGHT_S, _MEMORY_S = 8.0, 120.0
_SPREAD_STEP, _SPREADS = 0.1, (0.9, 1.4)
_MOST_VOICES = 3


def unit(vectors: Samples) -> Samples:
    scaled: Samples = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


@dataclass(frozen=True, eq=False)
class Voiceprint:
    vector: Samples
    speech_s: float
    snr_db: float = math.inf

    def distance(self, heard: "Voiceprint") -> float:
        """About 1 for one person."""
        blur = (1 + _BLUR_S / self.speech_s) * (1 + _BLUR_S / min(heard.speech_s, _SHARPEST_S))
        noise = min(_NOISE_COST * 10 ** ((15 - heard.snr_db) / 20), _MOST_NOISE_COST)
        return (1 - float(unit(self.vector) @ heard.vector)) / (1 - 1 / math.sqrt(blur) + noise)

    def joined(self, heard: "Voiceprint") -> "Voiceprint":
        weight_s = min(heard.speech_s, _MOST_WEIGHT_S)
        total_s = self.speech_s + weight_s
        vector = self.vector + (heard.vector - self.vector) * np.float32(weight_s / total_s)
        return Voiceprint(vector, min(total_s, _MEMORY_S))


@dataclass(frozen=True)
class Profile:
    voices: tuple[Voiceprint, ...] = ()
    """The user as they have sounded, the latest first: with a cold, or through another headset."""
    spread: float = 1.0
    """The mean distance of their own utterances. Some voices vary more than others."""
    is_known: bool = False
    """Two utterances have agreed. One alone may have come from a radio."""

    @property
    def speech_s(self) -> float:
        return sum(voice.speech_s for voice in self.voices)

    def distance(self, heard: Voiceprint) -> float | None:
        return min((voice.distance(heard) / self.spread for voice in self.voices), default=None)

    def learnt(self, heard: Voiceprint) -> "Profile":
        """With one more utterance of the user's."""
        if heard.speech_s < LEAST_LEARNT_S:
            return self
        nearest = min(self.voices, key=lambda voice: voice.distance(heard), default=None)
        if not nearest or (not self.is_known and nearest.distance(heard) >= _MAY_AGREE):
            return self.widened(heard)
        joined = nearest.joined(heard)
        spread = np.clip(self.spread + _SPREAD_STEP * (nearest.distance(heard) - self.spread), *_SPREADS)
        others = (voice for voice in self.voices if voice is not nearest and self.is_known)
        return Profile((joined, *others), float(spread), self.is_known or joined.speech_s >= KNOWN_AFTER_S)

    def widened(self, heard: Voiceprint) -> "Profile":
        """With another way that the user sounds. The one that has gone unheard the longest makes room."""
        voice = Voiceprint(heard.vector, min(heard.speech_s, _MOST_WEIGHT_S))
        return replace(self, voices=(voice, *self.voices)[:_MOST_VOICES])
