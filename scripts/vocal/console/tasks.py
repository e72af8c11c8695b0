"""Downloads and transcriptions under way, for the page to draw."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from vocal.errors import VocalError
from vocal.progress import Unit, Update

abandoned: ContextVar[threading.Event] = ContextVar("abandoned")
"""Set once whoever asked for the work has cancelled it, or has gone."""


class Tasks:
    def __init__(self) -> None:
        self._running: dict[object, tuple[dict[str, Any], threading.Event]] = {}

    def listed(self) -> list[dict[str, Any]]:
        """Without abandoned work, which may still be waiting for a server."""
        return [task for task, gone in list(self._running.values()) if not gone.is_set()]

    @contextmanager
    def display(self, label: str, total: float | None, unit: Unit) -> Iterator[Update]:
        """A `vocal.progress` display, which stops abandoned work at its next step."""
        key, gone = object(), abandoned.get(threading.Event())
        task: dict[str, Any] = {"label": label, "done": 0, "total": total, "unit": unit}

        def update(done: float) -> None:
            if gone.is_set():
                raise VocalError("The request was abandoned.", "Send it again.")
            task["done"] = done

        update(0)
        self._running[key] = task, gone
        try:
            yield update
        finally:
            del self._running[key]
