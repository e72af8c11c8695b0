"""The process that one candidate is measured in. `trials` starts it and records what it sends."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from typing import Any, Protocol, cast

import psutil

from vocal_bench.evidence import Failure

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
    """Pickled on its way here, so it holds settings and makes its engines in `load`.

    If it has a `close`, that is called at the end, after a failure or a signal too.
    """

    def load(self) -> dict[str, str]:
        """Get ready, and name each model by its role."""

    def measure(self, request: Request) -> Measures: ...


def held(job: Job) -> AbstractContextManager[object]:
    """Closes the job on leaving, if it has anything to close."""
    return closing(cast(Any, job)) if hasattr(job, "close") else nullcontext()


def ms_since(started_s: float) -> float:
    return (time.perf_counter() - started_s) * 1000


def _work(job: Job, requests: Sequence[Request], concurrency: int, send: Send) -> float:
    """Returns the seconds that the warm requests took in all."""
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
    # Not in a `with`, which would make a signal wait for the requests in flight.
    list(ThreadPoolExecutor(concurrency).map(make, requests[1:]))
    return time.perf_counter() - started_s


def main(descriptor: int) -> None:
    """Take a job from stdin, and send each result through `descriptor`, since engines write to stdout."""
    results, sending = os.fdopen(descriptor, "wb"), threading.Lock()

    def send(event: tuple[Any, ...]) -> None:
        with sending:
            pickle.dump(event, results)
            results.flush()

    job, requests, concurrency = pickle.load(sys.stdin.buffer)
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with held(job):
                last = ("done", _work(job, requests, concurrency, send))
        except Exception as error:
            send(("failed", Failure.of(error)))
        else:
            send(last)
    finally:
        os._exit(0)
