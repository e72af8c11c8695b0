"""Notices that the host has started a command. No hook tells that a dialog was approved by keyboard."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_POLL_S = 0.25


def _has_started(host: psutil.Process, words: set[str], others: set[int]) -> bool:
    for child in host.children():
        with suppress(psutil.Error):
            # The host's shell has the command among its arguments, with quotes that we can't foresee.
            arguments = set(re.findall(r"\w+", " ".join(child.cmdline())))
            if child.pid not in others and words | {"eval"} <= arguments:
                return True
    return False


def wait_for(command: str, host_pid: int, is_wanted: Callable[[], bool]) -> bool:
    """Whether a new process of the host runs `command` before the answer stops being wanted."""
    with suppress(psutil.Error):
        host, words = psutil.Process(host_pid), set(re.findall(r"\w+", command))
        others = {child.pid for child in host.children()}
        while is_wanted():
            if _has_started(host, words, others):
                return True
            time.sleep(_POLL_S)
    return False
