"""Starting, asking and stopping a background service. Every wait is bounded."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from vocal import launch
from vocal.errors import RemoteError, UnavailableError
from vocal.providers.openai import Server
from vocal.service import record
from vocal.service.record import MAIN, Record
from vocal.settings import Settings

START_S = 15.0
STOP_S = 3.0


def _until(condition: Callable[[], object], limit_s: float, every_s: float = 0.01) -> bool:
    deadline = time.monotonic() + limit_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(every_s)
    return True


def command(settings: Settings) -> launch.Launch:
    return launch.command(
        "serve", "--background", *(["--profile", settings.profile] if settings.profile else [])
    )


def start(how: launch.Launch, name: str = MAIN, *, limit_s: float = START_S) -> Record:
    """Run `how` detached, and return once it has a record. Requests queue until it is ready."""
    words, variables = how
    with record.path(name, "log").open("ab") as log:
        process = subprocess.Popen(
            words,
            env=variables | launch.FEW_HEAPS,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    # If another command's service got there first, ours exits and that one serves us both.
    _until(lambda: record.read(name) or process.poll() is not None, limit_s)
    if found := record.read(name):
        return found
    process.terminate()
    if name == MAIN:
        raise UnavailableError("The service did not start.", "See `vocal logs`.")
    raise UnavailableError(
        f"The {name.upper()} server did not start.", f"Try again, and see {record.path(name, 'log')}."
    )


def health(found: Record, timeout_s: float = 2.0) -> dict[str, Any] | None:
    """What the service says of itself, or None if it does not answer."""
    try:
        with Server(found.url, found.token, 1, timeout_s).request("/health") as response:
            answer: dict[str, Any] = json.load(response)
    except (RemoteError, ValueError):
        return None
    return answer


def wait_until_warm(found: Record, limit_s: float, name: str = MAIN) -> dict[str, Any]:
    _until(lambda: not record.is_running(name) or (health(found) or {}).get("warm"), limit_s, 0.1)
    answer = health(found)
    if not answer or not answer["warm"]:
        raise UnavailableError(f"The service was not ready within {limit_s:g} s.", "See `vocal logs`.")
    return answer


def stop(found: Record, name: str = MAIN, *, patience_s: float = STOP_S) -> None:
    """Ask it to exit, then make it. Only a process that started when the record says is signalled."""
    import psutil

    def gone() -> bool:
        return record.read(name) != found

    with suppress(psutil.Error):
        process = psutil.Process(found.pid)
        if abs(process.create_time() - found.started_at) < 1.5 and found.pid != os.getpid():
            process.terminate()
            if not _until(gone, patience_s):
                process.kill()
    if not _until(gone, STOP_S):
        raise UnavailableError("The service did not stop.", "See `vocal status` and `vocal logs`.")
    _until(lambda: not record.is_running(name) or record.read(name), STOP_S)


def fits(found: Record, account: str | None = None) -> bool:
    """Whether it runs this code and, if `account` is given, reaches ElevenLabs as this process would."""
    return found.build == launch.build() and account in (None, found.account)


def ensure(
    how: launch.Launch, name: str = MAIN, *, account: str | None = None, limit_s: float = START_S
) -> Record | None:
    """A service that runs this code, started or replaced if need be.

    None if the one that the user is running in the foreground does not fit.
    """
    found = record.read(name)
    if found and not fits(found, account) and found.background:
        stop(found, name, patience_s=1)
        found = None
    found = found or start(how, name, limit_s=limit_s)
    return found if fits(found, account) else None


def names() -> list[str]:
    """The services that are running: the main one, and any that a provider keeps for itself."""
    stems = sorted(file.stem for file in record.path().parent.glob("*.log"))
    return [name for name in dict.fromkeys([MAIN, *stems]) if record.is_running(name)]
