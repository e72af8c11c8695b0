"""Long jobs report here, and whoever faces the user draws it. Notes go through `logging`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Literal

Unit = Literal["bytes", "seconds", "items"]
Update = Callable[[float], None]
"""Takes the amount done so far."""
Display = Callable[[str, float | None, Unit], AbstractContextManager[Update]]


@contextmanager
def _hidden(label: str, total: float | None, unit: Unit) -> Iterator[Update]:
    yield lambda done: None


display: ContextVar[Display] = ContextVar("display", default=_hidden)


def task(label: str, total: float | None, unit: Unit = "items") -> AbstractContextManager[Update]:
    """Report one job for the length of a `with` block."""
    return display.get()(label, total, unit)
