"""The process that one candidate is measured in. `trials` starts it and records what it sends."""

import pickle
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

import psutil

from vocal.bench.evidence import Failure

Measures = dict[str, Any]
Send = Callable[[tuple[Any, ...]], None]
GIVE_UP_AFTER = 5
"""Failures in a row. More would only wait out the same timeout again and again."""


@dataclass(frozen=True)
class Request:
    case: str
    subject: Any
    """A clip or a prompt."""
    repetition: int
    """From 1. The cold request is 0."""


class Job(Protocol):
    """Pickled on its way here, so it holds settings and makes its engines in `load`."""

    def load(self) -> dict[str, str]:
        """Get ready, and name each model by its role."""

    def measure(self, request: Request) -> Measures: ...


def ms_since(started_s: float) -> float:
    return (time.perf_counter() - started_s) * 1000


def _work(job: Job, requests: Sequence[Request], concurrency: int, send: Send) -> None:
    failures_in_a_row = 0

    def make(request: Request, **extra: float) -> None:
        nonlocal failures_in_a_row
        if failures_in_a_row >= GIVE_UP_AFTER:
            return
        outcome: Measures | Failure
        try:
            outcome = (
                job.measure(request) | extra | {"resident_mb": psutil.Process().memory_info().rss / 2**20}
            )
            failures_in_a_row = 0
        except Exception as error:
            outcome = Failure.of(error)
            failures_in_a_row += 1
        send(("case", request.case, request.repetition, outcome))

    started_s = time.perf_counter()
    models = job.load()
    load_ms = ms_since(started_s)
    send(("models", models))
    make(requests[0], load_ms=load_ms)
    started_s = time.perf_counter()
    with ThreadPoolExecutor(concurrency) as pool:
        list(pool.map(make, requests[1:]))
    send(("done", time.perf_counter() - started_s))


def main(descriptor: int) -> None:
    """Take a job from stdin, and send each result through `descriptor`, since engines write to stdout."""
    sending = threading.Lock()
    with open(descriptor, "wb") as results:

        def send(event: tuple[Any, ...]) -> None:
            with sending:
                pickle.dump(event, results)
                results.flush()

        job, requests, concurrency = pickle.load(sys.stdin.buffer)
        try:
            _work(job, requests, concurrency, send)
        except Exception as error:
            send(("failed", Failure.of(error)))
