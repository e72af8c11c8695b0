"""Where a session is found, and the lines of JSON that pass between it and its clients.

A session holds a lock for as long as it lives, and its record counts only while that lock is held.
An empty line is its heartbeat. Nothing here is imported from outside the standard library.
"""

import fcntl
import json
import socket
from pathlib import Path
from typing import Any

from vocal import paths

Json = dict[str, Any]
HEARTBEAT_S = 1.0
MOST_LINE_BYTES = 32_000_000


def path(name: str) -> Path:
    """In a folder that only this user can enter, whatever the runtime folder allows."""
    folder = paths.runtime_dir() / "session"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / name


def running() -> Json | None:
    """The `pid` and `build` of the session that is open, whether or not it answers."""
    try:
        with (paths.runtime_dir() / "session/lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        try:
            record: Json = json.loads(path("record.json").read_bytes())
        except (OSError, ValueError):
            return None
        return record
    except FileNotFoundError:
        pass
    return None


def remove_signs() -> None:
    """The hooks, the launcher and clients take these files for an open session."""
    for name in ("python", "socket"):
        path(name).unlink(missing_ok=True)


def send(connection: socket.socket, message: Json) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")
