"""Returning freed memory to the system, for a process that lives for hours."""

import ctypes
import gc


def give_back() -> None:
    """Free what requests and dropped engines leave behind.

    PyAV leaves each converter, with a thread for every core, in a reference cycle that Python's own
    collector can take minutes to reach. glibc keeps the engines' freed buffers in a fragmented heap.
    """
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
