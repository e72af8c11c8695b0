"""The other side of a chat: a person at the keyboard and microphone, or a script in their place."""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Protocol

from vocal.session.links.file import FileLink

log = logging.getLogger(__name__)
MAX_LINE_CHARS = 20_000
COMMANDS = ("/stop", "/pause", "/resume", "/quit")
_MOST_WAITING_LINES = 1000


class User(Protocol):
    talks: bool
    """Some turns are spoken."""
    link: FileLink | None
    """What stands in for the microphone, if anything does."""

    def start(self, on_line: Callable[[], None]) -> None:
        """`on_line` is called, on any thread, when a line has come."""

    def has_line(self) -> bool:
        """Asked when it is the user's turn. If not, they may be about to speak."""

    def take_line(self) -> str: ...

    def interrupted_since(self, moment: float) -> bool: ...

    def takes_back(self) -> bool:
        """Whether a command is waiting that means the words just spoken are not to be sent."""

    def is_gone(self) -> bool:
        """No more lines will come."""


class Person:
    link: FileLink | None = None

    def __init__(self, *, talks: bool, descriptor: int = 0) -> None:
        self.talks = talks
        self._descriptor = descriptor
        self._at_terminal = os.isatty(descriptor)
        self._lines: deque[str] = deque()
        self._interrupted_at = 0.0
        self._closed = False

    def start(self, on_line: Callable[[], None]) -> None:
        threading.Thread(target=self._read, args=(on_line,), daemon=True).start()

    def _read(self, on_line: Callable[[], None]) -> None:
        # A background job that reads the terminal then gets an error, in place of being stopped.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTIN])
        rest = b""
        try:
            while data := os.read(self._descriptor, 65_536):
                *lines, rest = (rest + data).split(b"\n")
                rest = rest[: 4 * MAX_LINE_CHARS + 4]
                self._add(lines)
                on_line()
                while len(self._lines) > _MOST_WAITING_LINES:
                    time.sleep(0.1)
            self._add([rest, b"/quit"] if self._at_terminal else [rest])
        except OSError as error:
            log.debug("No typed lines: %s", error)
        self._closed = True
        on_line()

    def _add(self, raw_lines: list[bytes]) -> None:
        now, lines = time.monotonic(), []
        for raw in raw_lines:
            line = raw.decode("utf-8-sig", "replace").strip()
            if len(line) > MAX_LINE_CHARS:
                log.warning("A line of over %d characters was left out.", MAX_LINE_CHARS)
            elif line or self._at_terminal:  # Enter alone ends the reply, or the listening.
                lines.append(line)
        # Piped lines wait their turn, and so does a command behind them.
        if (
            lines
            and (self._at_terminal or (lines[0] in COMMANDS and not self._lines))
            and lines != ["/resume"]
        ):
            self._interrupted_at = now
        self._lines += lines

    def has_line(self) -> bool:
        return bool(self._lines)

    def take_line(self) -> str:
        return self._lines.popleft()

    def interrupted_since(self, moment: float) -> bool:
        return self._interrupted_at > moment

    def takes_back(self) -> bool:
        return bool(self._lines) and self._lines[0] in ("/stop", "/pause", "/quit")

    def is_gone(self) -> bool:
        return self._closed and not self._lines
