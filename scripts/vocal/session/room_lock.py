"""Several agents, one room: who has the speaker and the microphone, across processes.

Each process in line holds a lock on a numbered ticket, and the lowest locked ticket has the floor.
The system frees a lock when its owner dies, however that happens.
"""

import fcntl
import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vocal import files, paths
from vocal.errors import UnavailableError, VocalError
from vocal.turn.result import busy

log = logging.getLogger(__name__)
_POLL_S = 0.02


class BusyError(UnavailableError):
    """The room did not come free in time."""


def _is_held(ticket: Path) -> bool:
    try:
        with ticket.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def is_elsewhere() -> bool:
    """Whether another process has the floor."""
    holder = next(filter(_is_held, sorted((paths.runtime_dir() / "queue").glob("*.ticket"))), None)
    return holder is not None and not holder.stem.endswith(f"-{os.getpid()}")


@contextmanager
def held(wait_s: float) -> Iterator[None]:
    """Wait in line, then hold the room for the length of the block."""
    folder = paths.runtime_dir() / "queue"
    folder.mkdir(exist_ok=True)
    with (folder / "counter.lock").open("wb") as counter:
        fcntl.flock(counter, fcntl.LOCK_EX)
        ahead = []
        for other in sorted(folder.glob("*.ticket")):
            if _is_held(other):
                ahead.append(other)
            else:
                other.unlink(missing_ok=True)
        # Never reused, so that a process behind us can't mistake a later ticket for this one.
        number = max(time.time_ns(), int(ahead[-1].stem[:20]) + 1 if ahead else 0)
        ticket = folder / f"{number:020}-{os.getpid()}.ticket"
        lock = ticket.open("wb")
        fcntl.flock(lock, fcntl.LOCK_EX)
    try:
        if ahead:
            log.info("Waiting for another agent to finish its turn.")
        deadline = time.monotonic() + wait_s
        while any(_is_held(other) for other in ahead):
            if time.monotonic() > deadline:
                raise BusyError(*busy(wait_s)[:2])
            time.sleep(_POLL_S)
        yield
    finally:
        ticket.unlink(missing_ok=True)
        lock.close()


def hush() -> None:
    """Stop whatever any vocal is playing."""
    files.write_text(paths.runtime_dir() / "hush", os.urandom(8).hex())


class HushWatch:
    """Notices any `hush` after its own creation."""

    def __init__(self) -> None:
        self._path = paths.runtime_dir() / "hush"
        self._seen = self._read()

    def _read(self) -> bytes:
        return self._path.read_bytes() if self._path.exists() else b""

    def __call__(self) -> bool:
        return self._read() != self._seen


def record_said(text: str) -> None:
    """Note a voice turn's prompt, so that the read-aloud hook does not repeat it."""
    said = {"version": 1, "text": text[:10_000], "at": time.time()}
    with suppress(OSError, VocalError):  # A full disk must not cost the answer.
        files.write_text(paths.runtime_dir() / "said.json", json.dumps(said), private=True)


def last_said() -> tuple[str, float] | None:
    """The latest voice turn's prompt, and when that turn ended in Unix time."""
    try:
        said = json.loads((paths.runtime_dir() / "said.json").read_bytes())
    except (OSError, ValueError):
        return None
    return said["text"], said["at"]
