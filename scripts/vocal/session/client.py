"""How a command reaches the open session. It is on the way to the first sound, so it imports little."""

import json
import logging
import os
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vocal import launch, paths
from vocal.errors import UnavailableError, VocalError
from vocal.session import wire
from vocal.session.wire import Json

log = logging.getLogger(__name__)
_FROZEN_BEATS = 8
"""A session that misses this many is frozen. They are counted, since this process may stand still too."""


class GoneError(UnavailableError):
    """The session died or froze before it had answered."""


class Connection:
    """One request. Use it in a `with`: closing it tells the session that nobody waits any longer."""

    def __init__(self, record: Json) -> None:
        self._record = record
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(_FROZEN_BEATS * wire.HEARTBEAT_S)
        self._unread, self.has_hung_up = b"", False

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def _line(self) -> bytes:
        """Empty once the session has hung up."""
        parts = [self._unread]
        while b"\n" not in parts[-1]:
            if not any(
                select.select([self._socket], [], [], wire.HEARTBEAT_S)[0] for _ in range(_FROZEN_BEATS)
            ):
                raise TimeoutError
            if not (data := self._socket.recv(65_536)):
                return b""
            parts.append(data)
        line, end, self._unread = b"".join(parts).partition(b"\n")
        return line + end

    def ask(self, request: Json, on_event: Callable[[Json], None] = lambda event: None) -> Json:
        try:
            self._socket.connect(str(wire.path("socket")))
            wire.send(self._socket, request)
            while line := self._line():
                message: Json = json.loads(line) if line.strip() else {}
                if "error" in message:
                    raise rebuilt(*message["error"])
                if "event" in message:
                    on_event(message)
                elif message:
                    return message
        except TimeoutError:
            raise GoneError("The session stopped responding.", "Run `vocal session stop`.") from None
        except (OSError, ValueError) as error:
            log.debug("The connection to the session failed: %s", error)
        raise GoneError("The session ended unexpectedly.", "Run `vocal session start`.")

    def send(self, message: Json) -> None:
        with suppress(OSError):
            wire.send(self._socket, message)

    def confirm(self) -> None:
        """Say that the answer was passed on, and wait until the session has taken note."""
        self.send({"event": "done"})
        with suppress(OSError):
            while self._line():
                pass

    def hang_up(self) -> None:
        """From another thread: nobody waits for the answer any longer."""
        self.has_hung_up = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def drop_session(self) -> None:
        """Free the microphone from a session that has failed."""
        end(self._record, patience_s=0)


def rebuilt(message: str, fix: str, exit_code: int) -> VocalError:
    error = VocalError(message, fix)
    error.exit_code = exit_code
    return error


def end(record: Json, patience_s: float = 3.0) -> None:
    """Returns once that session is gone."""
    for number, wait_s in ((signal.SIGTERM, patience_s), (signal.SIGKILL, 5.0)):
        deadline = time.monotonic() + wait_s
        if wait_s and wire.running() == record:
            with suppress(ProcessLookupError):
                os.kill(record["pid"], number)
        while wire.running() == record and time.monotonic() < deadline:
            time.sleep(0.01)


def attach() -> Connection | None:
    """None if no session is open. One of another version of vocal is ended, as it can't be relied on."""
    if not (record := wire.running()):
        return None
    if record.get("build") == launch.build():
        return Connection(record)
    log.warning("The session ran another version of vocal, and was ended. `vocal session start` opens one.")
    end(record)
    return None


def request(operation: str, **details: Any) -> Json:
    if not (record := wire.running()):
        raise UnavailableError("No session is open.", "Run `vocal session start`.")
    with Connection(record) as connection:
        return connection.ask({"op": operation, **details})


def identity(repo: Path | None = None) -> Json:
    """Which agent this command works for: its conversation in the host, or else its project."""
    folder = (repo or Path.cwd()).resolve()
    root = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
    pid = os.environ.get("CLAUDE_PID", "")
    return {
        "key": os.environ.get("CLAUDE_CODE_SESSION_ID") or str(root),
        "project": root.name,
        "folder": str(folder),
        "pid": int(pid) if pid.isdecimal() else None,
    }


def log_path() -> Path:
    return paths.runtime_dir() / "session.log"
