"""Downloads and transcriptions under way, for the page to draw."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from vocal.errors import VocalError
from vocal.progress import Unit, Update

abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
"""Set once whoever asked for the work has gone."""


class Tasks:
    def __init__(self) -> None:
        self._running: dict[object, dict[str, Any]] = {}

    def listed(self) -> list[dict[str, Any]]:
        return list(self._running.values())

    @contextmanager
    def display(self, label: str, total: float | None, unit: Unit) -> Iterator[Update]:
        """A `vocal.progress` display. It stops abandoned work, but lets a download finish."""
        key, gone = object(), abandoned.get()
        task = self._running[key] = {"label": label, "done": 0, "total": total, "unit": unit}

        def update(done: float) -> None:
            if gone and gone.is_set() and unit != "bytes":
                raise VocalError("The request was abandoned.", "Send it again.")
            task["done"] = done

        try:
            yield update
        finally:
            del self._running[key]
