"""Models run at a lower priority than sound, so a busy machine makes words late and never breaks sound up."""

import os
import sys
import threading

_NICENESS = 1
"""Enough for the scheduler to prefer sound. More would hand the models' share to a build."""


def lower(who: int = 0) -> None:
    """Threads and processes that are started later inherit it."""
    os.setpriority(os.PRIO_PROCESS, who, max(os.getpriority(os.PRIO_PROCESS, who), _NICENESS))


def lower_thread() -> None:
    """Only Linux keeps a priority for each thread."""
    if sys.platform == "linux":
        lower(threading.get_native_id())
