"""The session's socket, which only its own user's processes can reach. Each request gets a thread."""

import fcntl
import json
import logging
import os
import select
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from vocal import files, launch, paths, system
from vocal.errors import VocalError
from vocal.session import wire
from vocal.session.loop import Caller, Loop, Setup
from vocal.session.wire import Json
from vocal.turn import requests as r

log = logging.getLogger(__name__)
_LONGEST_PATH = 100
_SOCKET_S = 120.0


class AlreadyOpenError(VocalError):
    pass


class Call(Caller):
    """One client's request on the socket, as a caller of the loop."""

    def __init__(self, loop: Loop, connection: socket.socket, request: Json) -> None:
        super().__init__(loop)
        self.request, self._connection = request, connection
        self.is_gone = threading.Event()
        self.on_message: Callable[[Json], None] = lambda message: self.send(r.Enter(self.number))
        self._sending = threading.Lock()
        self._is_answered = False

    def tell(self, message: Json) -> None:
        with self._sending, suppress(OSError):
            self._connection.sendall(json.dumps(message).encode() + b"\n" if message else b"\n")

    def ask(self, request: r.Request, setup: Setup | None = None) -> Json:
        """The core's answer, which is empty if the client has gone."""
        if self.is_gone.is_set():
            return {}
        self.send(request, setup)
        return self.wait()

    def wait(self) -> Json:
        while "event" in (message := self.messages.get()):
            self.tell(message)
        return message

    def answer(self, message: Json) -> None:
        if not self._is_answered:
            self._is_answered = True
            self.tell(message)

    def hand_over(self, answer: Json) -> None:
        """Returns when the client has confirmed that it passed the words on, or has gone."""
        self.answer(answer)
        self.is_gone.wait()

    def watch(self) -> None:
        """Beat, and take the client's messages, until either side hangs up."""
        unread = b""
        with suppress(OSError, ValueError):
            while True:
                if not select.select([self._connection], [], [], wire.HEARTBEAT_S)[0]:
                    self.tell({})
                    continue
                if not (data := self._connection.recv(65_536)):
                    break
                *lines, unread = (unread + data).split(b"\n")
                messages = list(map(json.loads, lines))
                if {"event": "done"} in messages:
                    self.send(r.Confirm(self.number))
                    break
                for message in messages:
                    self.on_message(message)
        self.is_gone.set()
        self.messages.put({})


Handler = Callable[[Call], Json | None]


class Server:
    def __init__(
        self, loop: Loop, handlers: Mapping[str, Handler], explain: Callable[[Exception], VocalError]
    ) -> None:
        self._loop, self._handlers, self._explain = loop, handlers, explain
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
            if system.here.peer_uid(connection) == os.getuid():
                connection.settimeout(_SOCKET_S)
                with connection.makefile("rb") as lines:
                    request = json.loads(lines.readline(wire.MOST_LINE_BYTES).decode(errors="replace"))
                with (call := Call(self._loop, connection, request)):
                    self._answer(call)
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
            wire.remove_signs()
            server.let_calls_finish(1.0)
