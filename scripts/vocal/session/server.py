"""The session's socket, which only its own user's processes can reach. Each request gets a thread."""

import dataclasses
import fcntl
import json
import logging
import os
import select
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from vocal import files, launch, paths
from vocal.errors import VocalError
from vocal.session import wire
from vocal.session.result import Turn
from vocal.session.wire import Json

log = logging.getLogger(__name__)
_LONGEST_PATH = 100
_CONFIRM_S = 10.0


class AlreadyOpenError(VocalError):
    pass


class Call:
    """One client's request, for as long as it waits."""

    def __init__(self, connection: socket.socket, request: Json) -> None:
        self.request = request
        self.is_gone = False
        self.on_enter: Callable[[], None] = lambda: None
        self._connection = connection
        self._sending = threading.Lock()
        self._is_answered = self._is_confirmed = self._has_listened = False
        self._settled = threading.Event()

    def send(self, message: Json) -> None:
        with self._sending, suppress(OSError):
            self._connection.sendall(json.dumps(message).encode() + b"\n" if message else b"\n")

    def listening(self) -> None:
        if not self._has_listened:
            self._has_listened = True
            self.send({"event": "listening"})

    def answer(self, message: Json) -> None:
        if not self._is_answered:
            self._is_answered = True
            self.send(message)

    def hand_over(self, turn: Turn, names: Sequence[str]) -> bool:
        self.answer({"turn": dataclasses.asdict(turn), "names": list(names)})
        self._settled.wait(_CONFIRM_S)
        return self._is_confirmed

    def watch(self) -> None:
        """Beat, and take the client's few words, until either side hangs up."""
        with suppress(OSError, ValueError):
            while not self._is_confirmed:
                if not select.select([self._connection], [], [], wire.HEARTBEAT_S)[0]:
                    self.send({})
                elif not (data := self._connection.recv(4096)):
                    break
                elif b"done" in data:
                    self._is_confirmed = True
                else:
                    self.on_enter()
        self.is_gone = True
        self._settled.set()


Handler = Callable[[Call], Json | None]


def _peer_uid(connection: socket.socket) -> int:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    else:  # LOCAL_PEERCRED at level SOL_LOCAL. In both structures the user's id is the second field.
        credentials = connection.getsockopt(0, 1, 76)
    uid: int = struct.unpack_from("II", credentials)[1]
    return uid


class Server:
    def __init__(self, handlers: Mapping[str, Handler], explain: Callable[[Exception], VocalError]) -> None:
        self._handlers, self._explain = handlers, explain
        self._threads: set[threading.Thread] = set()

    def accept(self, listener: socket.socket) -> None:
        while True:
            try:
                connection, _ = listener.accept()
            except OSError:
                return
            thread = threading.Thread(target=self._serve, args=(connection,), daemon=True)
            self._threads.add(thread)
            thread.start()

    def _serve(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, ValueError):
            if _peer_uid(connection) == os.getuid():
                connection.settimeout(_CONFIRM_S)
                with connection.makefile("rb") as lines:
                    request = json.loads(lines.readline(wire.MOST_LINE_BYTES).decode(errors="replace"))
                self._answer(Call(connection, request))
                connection.shutdown(socket.SHUT_RDWR)
        self._threads.discard(threading.current_thread())

    def _answer(self, call: Call) -> None:
        threading.Thread(target=call.watch, daemon=True).start()
        try:
            if answer := self._handlers[call.request["op"]](call):
                call.answer(answer)
        except Exception as failure:
            error = self._explain(failure)
            log.warning("A request failed: %s", error.message)
            call.answer({"error": [error.message, error.fix, error.exit_code]})

    def let_calls_finish(self, limit_s: float) -> None:
        deadline = time.monotonic() + limit_s
        for thread in list(self._threads):
            thread.join(max(0.0, deadline - time.monotonic()))


@contextmanager
def claimed() -> Iterator[None]:
    """Be the only session for the length of the block. Clients find it only once it is `published`."""
    with wire.path("claim").open("ab") as claim:
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AlreadyOpenError("Another session is open.", "Run `vocal session status`.") from None
        yield


@contextmanager
def published(server: Server) -> Iterator[None]:
    address = wire.path("socket")
    if len(os.fsencode(address)) > _LONGEST_PATH:
        raise VocalError(f"{address} is too long for a socket.", "Set VOCAL_RUNTIME_DIR to a shorter path.")
    address.parent.chmod(0o700)
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener, wire.path("lock").open("ab") as lock:
        listener.bind(str(address))
        listener.listen(64)
        threading.Thread(target=server.accept, args=(listener,), daemon=True).start()
        record = {"version": 1, "pid": os.getpid(), "build": launch.build()}
        files.write_text(wire.path("record.json"), json.dumps(record), private=True)
        # hooks/session.sh starts no Python unless this file names one, and bin/vocal needs no uv if it does.
        files.write_text(wire.path("python"), f"{sys.executable}\n{paths.PACKAGE_DIR.parent}\n", private=True)
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            for name in ("python", "socket"):
                wire.path(name).unlink(missing_ok=True)
            server.let_calls_finish(1.0)
