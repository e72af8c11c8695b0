"""The one thread for MLX, which fails when a model is loaded on one thread and run on another."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_thread = ThreadPoolExecutor(1, "mlx")


def call(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return _thread.submit(function, *args, **kwargs).result()
