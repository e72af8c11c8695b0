"""What a person at a terminal sees and presses during a turn."""

import os
import select
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def _is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def announce_listening() -> None:
    """Programs wait for this line, so it is printed even with --quiet."""
    hint = " (Enter ends the turn)" if _is_interactive() else ""
    print(f"listening{hint}", file=sys.stderr, flush=True)


def _watch(pressed: Callable[[], None], done: threading.Event) -> None:
    import termios

    # A background job that touched the terminal would be stopped.
    try:
        if os.tcgetpgrp(0) != os.getpgrp():
            return
        termios.tcflush(0, termios.TCIFLUSH)
    except (OSError, termios.error):
        return
    while not done.is_set():
        if select.select([0], [], [], 0.1)[0]:
            if not os.read(0, 4096):
                return
            pressed()


@contextmanager
def on_enter(pressed: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()
    if _is_interactive():
        threading.Thread(target=_watch, args=(pressed, done), daemon=True).start()
    try:
        yield
    finally:
        done.set()
