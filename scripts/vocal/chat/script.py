"""A chat that needs no person: typed turns and recordings, one to a line."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from vocal import files
from vocal.audio import files as audio_files
from vocal.audio.microphone import Block, Source
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, peak, silence
from vocal.chat.user import MAX_LINE_CHARS
from vocal.errors import VocalError

MAX_RECORDING_S = 600
Step = str | Path
_BLOCK = count(0.01)
_FLOOR = np.float32(1e-6)
"""Exact zeros would be taken for a muted microphone."""


def parse(text: str, folder: Path) -> list[Step]:
    """Recordings are named relative to `folder`."""
    steps: list[Step] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if len(line) > MAX_LINE_CHARS:
            raise VocalError(
                f"Line {number} is over the limit of {MAX_LINE_CHARS:,} characters.", "Split it."
            )
        if line[:4].lower() == "wav:":
            if not (name := line[4:].strip().strip("\"'")):
                raise VocalError(f"Line {number} names no recording.", "Write `wav: PATH`.")
            steps.append(Path.home() / name[2:] if name.startswith("~/") else folder / name)
        elif line and not line.startswith("#"):
            steps.append(line)
    if not steps:
        raise VocalError("The script has no turns.", "Write one to a line: text, or `wav: PATH`.")
    return steps


def load(name: str) -> list[Step]:
    """Every recording is opened now, so that a bad one costs no requests."""
    steps = parse(files.read_text(name), Path(name).parent)
    for path in dict.fromkeys(step for step in steps if isinstance(step, Path)):
        audio_files.read(path, limit_s=MAX_RECORDING_S)
    return steps


class Player:
    """A microphone in a silent room, in which recordings are played at their own speed."""

    live = True

    def __init__(self) -> None:
        self.left: Samples = silence(0)
        self._at = time.monotonic()

    def play(self, samples: Samples) -> None:
        level = peak(samples)
        self.left = samples * np.float32(0.1 / level) if 0 < level < 0.1 else samples
        self._at = time.monotonic()

    def read(self) -> Block:
        if not len(self.left):
            self._at = max(self._at, time.monotonic() - 1)
        self._at += _BLOCK / SPEECH_RATE_HZ
        time.sleep(max(0.0, self._at - time.monotonic()))
        taken, self.left = self.left[:_BLOCK], self.left[_BLOCK:]
        return Block(np.pad(taken, (0, _BLOCK - len(taken))) + _FLOOR, silence(_BLOCK), self._at)


class Scripted:
    """Takes each step once the reply to the one before has ended."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = deque(steps)
        self._player = Player()
        self.talks = any(isinstance(step, Path) for step in steps)
        self.source: Source | None = self._player

    def start(self, on_line: Callable[[], None]) -> None:
        """Nothing comes unasked."""

    def has_line(self) -> bool:
        if len(self._player.left):
            return False
        if self._steps and isinstance(path := self._steps[0], Path):
            self._steps.popleft()
            self._player.play(audio_files.read(path, limit_s=MAX_RECORDING_S))
            return False
        return True

    def take_line(self) -> str:
        return str(self._steps.popleft()) if self._steps else "/quit"

    def interrupted_since(self, moment: float) -> bool:
        return False

    def takes_back(self) -> bool:
        return False

    def is_gone(self) -> bool:
        return False
