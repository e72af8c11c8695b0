"""A chat that needs no person: typed turns and recordings, one to a line."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from vocal import files
from vocal.audio import files as audio_files
from vocal.audio.samples import silence
from vocal.audio.speaker import Tape
from vocal.chat.user import MAX_LINE_CHARS
from vocal.errors import VocalError
from vocal.session.links.file import FileLink, levelled

MAX_RECORDING_S = 600
Step = str | Path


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


class Scripted:
    """Takes each step once the reply to the one before has ended."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = deque(steps)
        self._player = FileLink(silence(0), Tape(), paced=True)
        self.talks = any(isinstance(step, Path) for step in steps)
        self.link: FileLink | None = self._player

    def start(self, on_line: Callable[[], None]) -> None:
        """Nothing comes unasked."""

    def has_line(self) -> bool:
        if len(self._player.left):
            return False
        if self._steps and isinstance(path := self._steps[0], Path):
            self._steps.popleft()
            self._player.play(levelled(audio_files.read(path, limit_s=MAX_RECORDING_S)))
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
