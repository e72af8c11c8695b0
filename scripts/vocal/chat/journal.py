"""The --out file: JSON lines of timings, with nothing that anyone said."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO

from vocal import __version__
from vocal.chat import latency
from vocal.errors import VocalError

FORMAT_VERSION = 1


class Journal:
    """Each line is written as it happens, so a run that is killed keeps its turns."""

    def __init__(self, file: TextIO | None) -> None:
        self._file = file
        self._turns: list[latency.Latency] = []

    def write(self, kind: str, **fields: Any) -> None:
        if self._file:
            print(json.dumps({"type": kind, **fields}), file=self._file, flush=True)

    def turn(self, parts: latency.Latency, *, spoken: bool, outcome: str) -> None:
        self._turns.append(parts)
        kind = "speech" if spoken else "text"
        self.write("turn", turn=len(self._turns), input=kind, outcome=outcome, latency_ms=parts)

    def summary(self, exit_code: int) -> None:
        self.write(
            "summary",
            exit_code=exit_code,
            turns=len(self._turns),
            complete_turns=sum(turn["total"] is not None for turn in self._turns),
            latency_ms=latency.summarise(self._turns),
        )


@contextmanager
def opened(path: Path | None, **run: Any) -> Iterator[Journal]:
    """Begins with the `run` line, and ends with the summary however the block ends."""
    try:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        target = path.open("w", encoding="utf-8") if path else nullcontext()
    except OSError as error:
        raise VocalError(f"Can't write {path}: {error.strerror}.", "Choose another --out.") from error
    with target as file:
        journal = Journal(file)
        journal.write("run", version=FORMAT_VERSION, vocal=__version__, **run)
        try:
            yield journal
        except BaseException as error:
            # The message stays out, because a server's error may quote the prompt.
            journal.summary(getattr(error, "exit_code", 1))
            raise
        journal.summary(0)
