"""Returning freed memory to the system, for a process that lives for hours."""

import gc

from vocal import system


def give_back() -> None:
    """Free what requests and dropped engines leave behind.

    PyAV leaves each converter, with a thread for every core, in a reference cycle that Python's own
    collector can take minutes to reach.
    """
    gc.collect()
    system.here.trim_heap()
