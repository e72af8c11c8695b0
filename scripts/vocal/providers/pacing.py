"""A slow voice, asked for as much at a time as it can make before the speaker runs out."""

import time
from collections.abc import Callable, Generator
from contextlib import closing

from vocal.audio.samples import Audio
from vocal.providers.base import Synthesizer, Voice
from vocal.text.clauses import breaks, breaths, clauses

_WAIT_S = 0.35
"""The silence that passes for a breath. With nothing playing, it is all the time that there is."""
_OVERHEAD_CHARS = 12
"""What any piece costs, however short, as so many characters."""
_STORED_S = 0.05
"""A piece that came sooner was not synthesised, and says nothing of the machine."""


class Paced:
    """For speech that is played as it comes. Once it is ahead, and on a fast machine, nothing is cut."""

    def __init__(
        self,
        voice: Synthesizer,
        readable: Callable[[str], str],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._voice, self._readable, self._clock = voice, readable, clock
        # Both are learnt from each piece, and start as on two cores.
        self._s_per_char = 0.03
        self._sound_s_per_char = 0.055
        self._sounds_until = 0.0

    @property
    def model_id(self) -> str:
        return self._voice.model_id

    def load(self) -> None:
        self._voice.load()

    def check(self) -> str:
        return self._voice.check()

    def voices(self) -> list[Voice]:
        return self._voice.voices()

    def stream(self, text: str) -> Generator[Audio, None, None]:
        try:
            for rest in clauses(self._readable(text)):
                while rest:
                    cut = self._cut(rest)
                    piece, rest = rest[:cut].rstrip(), rest[cut:]
                    # Without a mark, the voice would fall as at the end of a sentence.
                    yield from self._timed(f"{piece}," if rest and piece[-1].isalnum() else piece)
        except GeneratorExit:
            self._sounds_until = 0.0  # It was interrupted.
            raise

    def _cut(self, clause: str) -> int:
        """The last break that can be reached in time, or else the first."""
        spare_s = max(self._sounds_until - self._clock(), 0) + _WAIT_S
        reach = spare_s / self._s_per_char - _OVERHEAD_CHARS
        cuts = [*breaks(clause), len(clause)]
        if cuts[0] <= reach:
            return max(cut for cut in cuts if cut <= reach)
        if self._sounds_until <= self._clock():
            # A phrase will do for the first sound, if the rest of its clause is sure to follow in time.
            for cut in breaths(clause[: cuts[0]]):
                if self._s_per_char * (cuts[0] - cut + _OVERHEAD_CHARS) < cut * self._sound_s_per_char:
                    return cut
        return cuts[0]

    def _timed(self, piece: str) -> Generator[Audio, None, None]:
        began = self._clock()
        with closing(self._voice.stream(piece)) as stream:
            chunks = list(stream)
        now = self._clock()
        if now - began > _STORED_S:
            self._s_per_char = (self._s_per_char + (now - began) / (len(piece) + _OVERHEAD_CHARS)) / 2
        sound_s = sum(chunk.duration_s for chunk in chunks)
        self._sound_s_per_char = (self._sound_s_per_char + sound_s / len(piece)) / 2
        self._sounds_until = max(self._sounds_until, now) + sound_s
        yield from chunks
