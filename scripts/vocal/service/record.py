"""How a running service is found.

A service holds a lock for as long as it lives. Its record counts only while that lock is held, so a
stale record, a reused pid or a reused port is never taken for it.
"""

import dataclasses
import fcntl
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from vocal import environment, files, paths
from vocal.errors import VocalError
from vocal.settings import Settings
from vocal.web import server

MAIN = "service"


@dataclass(frozen=True)
class Record:
    url: str
    token: str = field(repr=False)
    pid: int
    started_at: float
    build: str
    account: str
    background: bool
    """Started by vocal, which may therefore replace it."""
    version: int = 1


class AlreadyRunningError(VocalError):
    pass


def path(name: str = MAIN, suffix: str = "json") -> Path:
    return paths.runtime_dir() / f"{name}.{suffix}"


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def account(settings: Settings) -> str:
    """Tells whether a service would reach ElevenLabs as this process would, without naming the key."""
    return digest((environment.elevenlabs_api_key(), settings.elevenlabs_base_url, settings.allow_http))


def is_running(name: str = MAIN) -> bool:
    with path(name, "lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def read(name: str = MAIN) -> Record | None:
    """The record of the service that is running now."""
    if not is_running(name):
        return None
    try:
        stored = json.loads(path(name).read_bytes())
        return Record(**{key.name: stored[key.name] for key in dataclasses.fields(Record)})
    except (OSError, ValueError, KeyError, TypeError):
        return None


@contextmanager
def published(record: Record, name: str = MAIN) -> Iterator[None]:
    """Be the service of this name for the length of the block."""
    from filelock import FileLock, Timeout

    # Services start one at a time, so that the lock is never seen beside another's record.
    with path(name, "lock").open("ab") as lock:
        try:
            with FileLock(path(name, "claim"), timeout=5):
                if is_running(name):
                    raise Timeout(name)
                files.write_text(path(name), json.dumps(dataclasses.asdict(record)), private=True)
                fcntl.flock(lock, fcntl.LOCK_EX)
        except Timeout:
            raise AlreadyRunningError(
                "A vocal service is already running.", "Stop it with `vocal down`, or set VOCAL_RUNTIME_DIR."
            ) from None
        try:
            yield
        finally:
            path(name).unlink(missing_ok=True)


def new_token() -> str:
    return environment.variable("VOCAL_TOKEN") or server.new_token()
