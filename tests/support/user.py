"""Someone in the virtual room, who listens for vocal's cue and then speaks."""

import numpy as np

from support.sessions import until
from support.voice import script
from vocal.audio.samples import count
from vocal.text.fillers import words

_LISTENING_HZ = 1319


class User:
    def __init__(self, room, tap):
        self.room, self._tap, self._from = room, tap, 0

    def mark(self):
        """Earlier cues no longer count."""
        self._from = len(self._tap.samples)

    def cue_at(self):
        """Its higher note is a pure tone, as no speech is. It is 0 until there has been one."""
        sound = self._tap.samples[self._from :]
        frames = sound[: len(sound) // 400 * 400].reshape(-1, 400)
        tone = np.abs(frames @ np.exp(2j * np.pi * _LISTENING_HZ * np.arange(400) / 16_000)) ** 2 / 200
        pure = np.flatnonzero((tone > 0.8 * (frames**2).sum(axis=1)) & (tone > 0.2))
        return len(pure) and 400 * int(pure[0]) + count(0.1)

    def wait_for_cue(self):
        """Gives the sound up to there."""
        began, self._from = self._from, self._from + until(self.cue_at)
        return self._tap.samples[began : self._from]

    def answer(self, *parts):
        """Gives the sound of the question."""
        question = self.wait_for_cue()
        self.room.say(script(*parts))
        return question


def has(text, said):
    return " ".join(words(said)) in " ".join(words(text))
