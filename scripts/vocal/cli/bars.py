"""Progress on stderr: a bar at a terminal, and a line now and then elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from vocal.progress import Unit, Update

_LINE_EVERY_S = 5


@contextmanager
def bar(label: str, total: float | None, unit: Unit) -> Iterator[Update]:
    if not sys.stderr.isatty():
        yield _lines(label, total)
        return
    from rich import progress as rich
    from rich.console import Console

    amount = {"bytes": rich.DownloadColumn, "items": rich.MofNCompleteColumn}.get(
        unit, rich.TaskProgressColumn
    )
    columns = (rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), amount())
    with rich.Progress(
        *columns,
        rich.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        task = display.add_task(label, total=total)
        yield lambda done: display.update(task, completed=done)


def _lines(label: str, total: float | None) -> Update:
    last_at = time.monotonic()

    def update(done: float) -> None:
        nonlocal last_at
        if time.monotonic() - last_at >= _LINE_EVERY_S:
            last_at = time.monotonic()
            print(f"{label}: {min(done / total, 1):.0%}" if total else f"{label}…", file=sys.stderr)

    return update
