"""The keyboard and the screen during a lesson."""

import select
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vocal.cli.tutor import printing
from vocal.tutor.answers import MAX_ANSWER_CHARS

_MOST_BYTES = 4 * MAX_ANSWER_CHARS + 4


class Desk:
    def __init__(self) -> None:
        self._at_terminal = bool(sys.stdin and sys.stdin.isatty())
        self._typed_ahead: list[str | None] = []
        if self._at_terminal:
            # Line editing for input(). It also lifts the terminal's own limit, on a Mac 1,024 bytes a line.
            import readline  # noqa: F401

    def show(self, text: str) -> None:
        printing.show(text)

    def ask(self, prompt: str) -> str | None:
        if self._typed_ahead:
            return self._typed_ahead.pop()
        prompt = printing.harmless(prompt)
        if not self._at_terminal:
            line = self._read()
            printing.show(f"{prompt}{(line or '')[:MAX_ANSWER_CHARS]}")
            return line
        try:
            return input(prompt).encode("utf-8", "replace").decode().strip()
        except EOFError:
            print()
            return None

    def _read(self) -> str | None:
        line = rest = sys.stdin.buffer.readline(_MOST_BYTES) if sys.stdin else b""
        if not line:
            return None
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(_MOST_BYTES)
        return line.decode("utf-8-sig", "replace").strip()

    def has_line(self) -> bool:
        return bool(self._typed_ahead)

    @contextmanager
    def ending_turn(self, end_turn: Callable[[], None]) -> Iterator[None]:
        """At a terminal, Enter skips the voice or ends the listening. A typed line replaces the speech."""
        done = threading.Event()

        def watch() -> None:
            while not done.is_set():
                if self._typed_ahead:
                    end_turn()  # Again and again, since the first call only skips the voice.
                    done.wait(0.05)
                elif select.select([sys.stdin], [], [], 0.05)[0]:
                    if (line := self._read()) != "":
                        self._typed_ahead.append(line)
                    end_turn()

        watcher = threading.Thread(target=watch, daemon=True)
        if self._at_terminal:
            watcher.start()
        try:
            yield
        finally:
            done.set()
            if self._at_terminal:
                watcher.join(1)
