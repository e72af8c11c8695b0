"""The quality check: faults that can be found in a clip without knowing its words by ear.

It reads a clip as it streams by, so a chapter costs no more memory than a sentence.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from vocal.audio.samples import Audio, Samples, count, join
from vocal.errors import VocalError
from vocal.studio.loops import LoopFinder

_FRAME_S = 0.02
_BLOCK_FRAMES = 50
_DEAD_RMS = 10 ** (-80 / 20)
_FLOOR_RMS = 10 ** (-54 / 20)
_BELOW_LOUDEST = 10 ** (-32 / 20)
_LEAST_SOUND_S = 0.06
_CLIPPED_SHARE = 0.02
"""Of the samples in any one second. A voice normalised to full scale touches it once or twice."""
_LOOP_S = 0.5
_DEAD_GAP_S = 1.5
_QUIET_GAP_S = 3.0
_USUAL_WPM = 175
_LETTERS_A_SECOND = 12.5
_SHORTEST, _LONGEST, _SLACK_S = 0.45, 2.2, 1.5
"""Bounds on a clip's length, as multiples of an ordinary reading."""
_DRAWN_OUT = re.compile(r"([^\W_])\1{2,}")
_SPELT_OUT = re.compile(r"(?<![\w'’])[b-df-hj-np-tv-xz]+(?![\w'’])")


@dataclass(frozen=True)
class Fault:
    rule: str
    """blank, clipped, non_finite, loop, dropout, length, token_cap or words."""
    detail: str


class QualityError(VocalError):
    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(
            f"The clip failed the quality check: {'; '.join(fault.detail for fault in faults)}.",
            "No file was written or replaced. Try again, with another --seed or voice, or reword the text.",
        )
        self.faults = tuple(faults)


class Inspector:
    """Give it every chunk of a clip, then ask for the faults."""

    def __init__(self, text: str, *, words_a_minute: int | None = None) -> None:
        self._text = text
        self._slowness = _USUAL_WPM / (words_a_minute or _USUAL_WPM)
        self._rate_hz = 0
        self._loops: LoopFinder | None = None
        self._pending: list[Samples] = []
        self._pending_length = 0
        self._levels: list[Samples] = []
        self._non_finite = 0
        self._clipped_at_s: float | None = None

    def feed(self, audio: Audio) -> None:
        self._rate_hz = audio.rate_hz
        self._pending.append(audio.samples)
        self._pending_length += len(audio.samples)
        block = count(_FRAME_S, audio.rate_hz) * _BLOCK_FRAMES
        if self._pending_length >= block:
            samples = join(self._pending)
            whole = len(samples) - len(samples) % block
            self._pending, self._pending_length = [samples[whole:]], len(samples) - whole
            for start in range(0, whole, block):
                self._measure(samples[start : start + block])

    def _measure(self, block: Samples) -> None:
        self._non_finite += int(np.count_nonzero(~np.isfinite(block)))
        block = np.clip(np.nan_to_num(block, posinf=0, neginf=0), -4, 4)
        if self._clipped_at_s is None and _clipped(block) > _CLIPPED_SHARE * self._rate_hz:
            self._clipped_at_s = len(self._levels) * _BLOCK_FRAMES * _FRAME_S
        frame = count(_FRAME_S, self._rate_hz)
        self._levels.append(block[: len(block) - len(block) % frame].reshape(-1, frame).std(axis=1))
        self._loops = self._loops or LoopFinder(self._rate_hz)
        self._loops.feed(block)

    def faults(self) -> list[Fault]:
        if self._pending_length:
            self._measure(join(self._pending))
            self._pending, self._pending_length = [], 0
        found = []
        if self._non_finite:
            found.append(Fault("non_finite", f"{self._non_finite:,} of its samples are not finite numbers"))
        levels = join(self._levels)
        sounding = np.flatnonzero(levels > max(_FLOOR_RMS, levels.max(initial=0) * _BELOW_LOUDEST))
        if len(sounding) * _FRAME_S < _LEAST_SOUND_S:
            return [*found, Fault("blank", "it is blank")]
        if self._clipped_at_s is not None:
            found.append(Fault("clipped", f"it is clipped near {self._clipped_at_s:.0f} s"))
        loops = self._loops
        if loops and loops.longest_s >= _LOOP_S and loops.longest_s >= _LOOP_S + self._asked_repeat_s():
            found.append(Fault("loop", f"a block loops for {loops.longest_s:.1f} s at {loops.at_s:.1f} s"))
        found += self._dropout(levels, int(sounding[0]), int(sounding[-1]))
        return found + self._length(float(sounding[-1] - sounding[0] + 1) * _FRAME_S)

    def _asked_repeat_s(self) -> float:
        """A voice with no randomness says "Wake up. Wake up." the same way twice, and rightly."""
        words = np.array([hash(word) for word in re.findall(r"[\u2e80-\u9fff]|\w+", self._text.casefold())])
        runs = {lag: _longest_run(words[lag:] == words[:-lag])[1] for lag in range(1, 60)}
        return max((run for lag, run in runs.items() if run >= 0.75 * lag), default=0) * 0.7 * self._slowness

    def _dropout(self, levels: Samples, first: int, last: int) -> list[Fault]:
        """A reader may pause for longer than a signal may vanish altogether."""
        dead = levels < _DEAD_RMS
        dead[:first] = dead[last:] = False
        quiet = levels <= max(_FLOOR_RMS, levels.max() * _BELOW_LOUDEST)
        for gaps, limit_s in ((dead, _DEAD_GAP_S), (quiet, _QUIET_GAP_S)):
            start, length = _longest_run(gaps)
            if length * _FRAME_S >= (limit_s - 2 * _FRAME_S) * max(1.0, self._slowness):
                return [
                    Fault(
                        "dropout", f"it drops out for {length * _FRAME_S:.1f} s at {start * _FRAME_S:.1f} s"
                    )
                ]
        return []

    def _length(self, spoken_s: float) -> list[Fault]:
        fewest, most = _letters_spoken(self._text)
        shortest_s = fewest / _LETTERS_A_SECOND * self._slowness * _SHORTEST
        longest_s = most / _LETTERS_A_SECOND * self._slowness * _LONGEST + _SLACK_S
        if shortest_s <= spoken_s <= longest_s:
            return []
        wanted = f"{shortest_s:.1f} to {longest_s:.1f} s"
        return [Fault("length", f"it has {spoken_s:.1f} s of speech for a text that takes {wanted}")]


def inspect(chunks: Iterable[Audio], text: str, *, words_a_minute: int | None = None) -> list[Fault]:
    """The faults of a clip that should say `text`. It passes if there are none."""
    inspector = Inspector(text, words_a_minute=words_a_minute)
    for chunk in chunks:
        inspector.feed(chunk)
    return inspector.faults()


def _clipped(block: Samples) -> int:
    """The samples at full scale, or on a flat top that was turned down afterwards."""
    size = np.abs(block)
    flat = (np.diff(block, prepend=0) == 0) & (size >= max(0.05, size.max() * 0.999))
    return int(np.count_nonzero((size >= 0.999) | flat))


def _longest_run(flags: npt.NDArray[np.bool_]) -> tuple[int, int]:
    """Where the longest run of true values starts, and its length."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    return (int(starts[lengths.argmax()]), int(lengths.max())) if len(edges) else (0, 0)


def _letters_spoken(text: str) -> tuple[float, float]:
    """The fewest and the most English letters that take as long to say as `text`.

    They are far apart where the writing doesn't tell: "1000000", "HTTP", "%", a Chinese character.
    """
    # "Ahhhh" is hardly longer than "Ah", and "x" or "ssh" is read out letter by letter.
    fewest = -float(sum(len(run[0]) - 2 for run in _DRAWN_OUT.finditer(text)))
    most = 3.0 * sum(map(len, _SPELT_OUT.findall(text)))
    for character in text:
        category = unicodedata.category(character)
        if category[0] == "N":
            fewest, most = fewest + 1, most + 7
        elif category == "Lo":
            fewest, most = fewest + 1, most + 3
        elif category[0] == "L":
            fewest, most = fewest + 1, most + (3 if category == "Lu" else 1)
        elif category[0] == "S" or character in "%&@#/\\*_":
            most += 7
        elif category[0] == "P":
            most += 2
    return fewest, most
