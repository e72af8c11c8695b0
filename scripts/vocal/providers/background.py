"""A model's download in a process of its own, which outlives the command that began it.

The process holds a lock for as long as it runs, and keeps a record beside the model's folder, where any
other vocal can read how far it is. It ends when that record is deleted.
"""

import fcntl
import json
import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from vocal import files, launch, priority, progress
from vocal.errors import VocalError
from vocal.providers import models

_FORMAT_VERSION = 1
FIRST_RETRY_S = 300.0
_LONGEST_RETRY_S = 24 * 3600.0
_LOOK_S = 0.25
_LEAST_SHOWN_BYTES = 10**7
"""A small file that comes before the weights would show as 100%."""


@dataclass(frozen=True)
class Record:
    attempts: int = 0
    """Those since it last succeeded."""
    step: str = "starting"
    share: float | None = None
    """How much of the step is done."""
    failure: str = "It was interrupted."
    is_failure_told: bool = False
    is_too_slow: bool = False
    written_at: float = 0.0

    @property
    def progress(self) -> str:
        return self.step if self.share is None else f"{self.step}, {self.share:.0%}"

    @property
    def retry_in_s(self) -> float:
        wait_s = min(FIRST_RETRY_S * 2.0 ** min(self.attempts - 1, 20), _LONGEST_RETRY_S)
        return max(0.0, self.written_at + wait_s - time.time()) if self.attempts else 0.0


def _path(name: str, kind: str) -> Path:
    return Path(f"{models.folder(name)}.fetch.{kind}")


def read(name: str) -> Record:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        stored = json.loads(_path(name, "json").read_bytes())
        if stored.pop("version") == _FORMAT_VERSION:
            return Record(**stored)
    return Record()


def write(name: str, record: Record) -> None:
    files.write_text(_path(name, "json"), json.dumps({"version": _FORMAT_VERSION, **asdict(record)}))


def is_running(name: str) -> bool:
    try:
        with _path(name, "lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def start(name: str, how: launch.Launch) -> bool:
    """Run `how`, which must call `work`. False if another process got there first."""
    _path(name, "lock").parent.mkdir(parents=True, exist_ok=True)
    with _path(name, "lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        before = read(name)
        write(
            name, Record(before.attempts + 1, is_failure_told=before.is_failure_told, written_at=time.time())
        )
        process = subprocess.Popen(
            how[0],
            env=how[1],
            cwd="/",
            stdin=lock,  # It inherits the lock this way, so there is no moment when nobody holds it.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()
    return True


def work(name: str, job: Callable[[], bool]) -> None:
    """The life of the process. `job` installs the model, and says whether it is quick enough to use."""
    priority.lower_for_background()
    record, is_done = read(name), threading.Event()

    @contextmanager
    def display(label: str, total: float | None, unit: progress.Unit) -> Iterator[progress.Update]:
        def update(done: float) -> None:
            nonlocal record
            if total and (unit != "bytes" or total >= _LEAST_SHOWN_BYTES):
                step = "downloading" if unit == "bytes" else "converting"
                record = replace(record, step=step, share=min(done / total, 1))

        yield update

    def report() -> None:
        written = record
        while not is_done.wait(_LOOK_S):
            if not _path(name, "json").exists():
                os._exit(0)
            if record != written:
                with suppress(VocalError):  # The job meets the same full disk, and says so.
                    write(name, replace(written := record, written_at=time.time()))

    progress.display.set(display)
    (reporter := threading.Thread(target=report)).start()
    try:
        result = Record(is_too_slow=not job())
    except Exception as error:
        failure = error.message if isinstance(error, VocalError) else f"{type(error).__name__}: {error}."
        result = replace(record, failure=failure)
    is_done.set()
    reporter.join()
    write(name, replace(result, written_at=time.time()))


def wait(name: str) -> None:
    """Until it has ended, showing its progress as if it ran here."""
    while is_running(name):
        step = read(name).step
        with progress.task(f"{step.capitalize()} {name}", 1.0, "seconds") as update:
            while is_running(name) and (record := read(name)).step == step:
                update(record.share or 0)
                time.sleep(_LOOK_S)


def stop(name: str) -> None:
    """End it, and forget its attempts. What it has downloaded stays."""
    deadline = time.monotonic() + 10
    while True:
        was_running = is_running(name)
        _path(name, "json").unlink(missing_ok=True)
        if not was_running:
            return
        if time.monotonic() > deadline:
            raise VocalError(f"The download of {name} did not stop.", "Try again in a moment.")
        time.sleep(_LOOK_S / 5)
