"""The one thread for MLX, which fails when a model is loaded on one thread and run on another."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_jobs: "queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]]" = queue.SimpleQueue()


def _work() -> None:
    while True:
        job, outcome = _jobs.get()
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)
        del job, outcome


# It never ends: MLX's clean-up of a thread that ends during Python's exit aborts the process.
threading.Thread(target=_work, name="mlx", daemon=True).start()


def call(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    outcome: Future[T] = Future()
    _jobs.put((lambda: function(*args, **kwargs), outcome))
    return outcome.result()
