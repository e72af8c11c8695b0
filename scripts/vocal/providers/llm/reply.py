"""A model's reply as it arrives."""

import queue
import threading
import time
from collections.abc import Callable, Iterator


class Reply:
    """Iterate over it once, on any thread, for its pieces. A failure is raised after those before it."""

    def __init__(self, on_text: Callable[[str], None] = lambda text: None) -> None:
        self.text = ""
        """Everything so far."""
        self.first_text_at: float | None = None
        """On the monotonic clock."""
        self.ended_at: float | None = None
        self.cancelled = False
        """It was cut short on request."""
        self.on_cancel: Callable[[], object] = lambda: None
        self._on_text = on_text
        self._pieces: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
        self._lock = threading.Lock()

    def add(self, text: str) -> None:
        with self._lock:
            if text and self.ended_at is None:
                self.first_text_at = self.first_text_at or time.monotonic()
                self.text += text
                self._pieces.put(text)
                self._on_text(text)

    def end(self, error: Exception | None = None) -> None:
        with self._lock:
            self.ended_at = self.ended_at or time.monotonic()
            self._pieces.put(error)

    def cancel(self) -> None:
        """Close the connection, so that the server stops too. No text is passed on after this."""
        with self._lock:
            self.cancelled = self.cancelled or self.ended_at is None
            self.ended_at = self.ended_at or time.monotonic()
            self._pieces.put(None)
        self.on_cancel()

    def __iter__(self) -> Iterator[str]:
        while (piece := self._pieces.get()) is not None:
            if isinstance(piece, Exception):
                raise piece
            yield piece
